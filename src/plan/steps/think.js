import * as v from 'valibot';
import { parseTimeRange } from '../../base/quantity.js';
import { DAY_MS } from '../load-flags.js';

/** @type {import('../step-kinds.js').StepKind} */
export default {
  schema: v.pipe(v.union([v.string(), v.number()]), v.description('Pauses for a time, or a range such as 500ms..2s.')),
  argument: (typed) => parseTimeRange(String(typed), DAY_MS),
  run: (user, [leastMs, mostMs], _options, next) => user.think(leastMs, mostMs, next),
};
