import * as v from 'valibot';

/** @type {import('../step-kinds.js').StepKind} */
export default {
  schema: v.pipe(v.any(), v.description('Sends this, and goes on.')),
  argument: 'payload',
  run: (user, payload, options, next) => user.send(payload, options, next),
};
