import * as v from 'valibot';

/** @type {import('../step-kinds.js').StepKind} */
export default {
  schema: v.pipe(v.any(), v.description('Sends this, and times the reply.')),
  argument: 'payload',
  hasReply: true,
  run: (user, payload, options, next) => user.request(payload, options, next),
};
