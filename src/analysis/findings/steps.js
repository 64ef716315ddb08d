import { counted, formatTime } from '../../base/quantity.js';

/** A shard's window may open this much after the others'. */
const OPENING_SLACK_MS = 5;
/** Fewer wrong answers than this move no percentile by much. */
const DOUBTFUL_SHARE = 0.01;

/** @param {import('../../results/schema.js').Trial} trial */
const doubtfulSteps = ({ steps }) =>
  Object.keys(steps).filter((name) => steps[name].doubtful > DOUBTFUL_SHARE * steps[name].count);

/** @type {Record<string, import('./kind.js').FindingKind>} Users with steps, their protocols and their deliveries. */
export const STEP_FINDINGS = {
  'module-failed': { severity: 'void' },
  'protocol-recognised': { severity: 'note' },
  'unpaired-steps': {
    severity: 'void',
    withholdsTimes: true,
    check: ({ messages, strayExample }) =>
      messages.unclaimed > 0 &&
      `Some requests had no id of their own, and the server sent ${counted(messages.unclaimed, 'message')} that no step took, so replies cannot be told from pushes. One was: "${strayExample}".`,
    remedy: 'Give each request an id such as {{uuid}} (--match names its field), or use send and then wait.',
  },
  'unpaired-waits': {
    severity: 'warning',
    withholdsSteps: doubtfulSteps,
    check(trial) {
      const names = doubtfulSteps(trial).join(', ');
      return (
        names &&
        `Messages that fit the wait ${names} came unasked, or too late for an earlier pass. They could pass for answers, so it has no times. One was: "${trial.strayExample}".`
      );
    },
    remedy: "Put something of the pass's own into the pattern, such as {{seq}}; for a stream, wait for its end too.",
  },
  'step-never-ran': {
    severity: 'warning',
    check({ steps, errors }) {
      const names = Object.keys(steps).filter((name) => steps[name].count === 0);
      return names.length > 0 && Object.keys(errors).length === 0 && `No user got to the end of ${names.join(', ')}.`;
    },
    remedy: 'Raise --duration, unless those users are in another shard, or that is a wait which always lost a race.',
  },
  'module-idle': {
    severity: 'warning',
    check: ({ messages, errors }, { users, messages: passCount }) =>
      /js\)/.test(String(users)) &&
      passCount !== 0 &&
      messages.sent + messages.unsolicited + Object.keys(errors).length === 0 &&
      'The passes sent no message and got none, so the only load was that of connecting and of the setups.',
    remedy: "A module's default export makes its load with user.request, user.send and user.wait.",
  },
  'deliveries-unsound': { severity: 'void' },
  'joined-late': {
    severity: 'void',
    check: ({ window }, { 'opens-after': opensAfterMs, warmup = 0 }) =>
      window.startMs - Number(warmup) > Number(opensAfterMs) + OPENING_SLACK_MS &&
      `This shard's users had not all joined after ${formatTime(Number(opensAfterMs))}, when the others began to publish.`,
    remedy: 'Raise --timeout, which sets that wait.',
  },
  'deliveries-duplicated': {
    severity: 'warning',
    check: ({ deliveries }) =>
      deliveries &&
      deliveries.duplicated > 0 &&
      `${counted(deliveries.duplicated, 'delivery', 'deliveries')} came again.`,
    remedy: "To fail on that, add --threshold 'deliveries.duplicated==0'.",
  },
  'deliveries-unexpected': {
    severity: 'warning',
    check: ({ deliveries }) =>
      deliveries &&
      deliveries.unexpected > 0 &&
      `${counted(deliveries.unexpected, 'delivery', 'deliveries')} went to users that had not joined the topic.`,
    remedy: 'Either a joins is missing, or the server leaks messages between topics.',
  },
};
