import * as v from 'valibot';
import { LOAD_FLAGS } from '../load-flags.js';
import { parseSetting } from '../settings.js';

/** @type {import('../step-kinds.js').StepKind} */
export default {
  schema: v.pipe(v.union([v.string(), v.number()]), v.description('Pauses for a time, or a range such as 500ms..2s.')),
  argument(typed) {
    const timesMs = String(typed)
      .split('..')
      .map((time) => Number(parseSetting(LOAD_FLAGS.hold, time.trim(), '')));
    if (timesMs.length > 2 || timesMs[0] > timesMs[1]) throw new Error('a range reads like 500ms..2s');
    return timesMs;
  },
  run: (user, [leastMs, mostMs]) => user.think(leastMs, mostMs),
};
