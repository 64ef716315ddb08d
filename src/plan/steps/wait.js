import * as v from 'valibot';

/** @type {import('../step-kinds.js').StepKind} */
export default {
  schema: v.pipe(v.any(), v.description('Times the wait for a pushed message that matches this pattern.')),
  argument: 'pattern',
  hasReply: true,
  readsPushes: true,
  run: (user, pattern, options, next) => user.wait(pattern, options, next),
};
