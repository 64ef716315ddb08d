import { stageAsTrial } from '../results/trial.js';
import { trialsByPoint } from './groups.js';
import { applyThresholds } from './thresholds.js';

/** @import { Result } from '../results/schema.js' */
/** @import { TrialGroup } from './groups.js' */
/** @import { Gate } from './thresholds.js' */
/** @typedef {{ index: number, group: TrialGroup, broken: Gate[] }} JudgedStage `group` has the stage as its trials. */

/**
 * A stage has no figure of what did not happen in it, such as handshakes while users leave. But one that sent
 * messages and got no reply has broken a limit on round trips.
 * @param {Gate} gate
 */
function breaksStage({ state, metric, group }) {
  if (state !== 'broken' || !group || metric.better !== 'lower' || metric.name === 'elapsed') return false;
  const isStalled = group.trials.some(({ messages }) => messages.sent > messages.oneWay && messages.answered === 0);
  return (
    group.trials.some((trial) => typeof metric.read(trial) === 'number') ||
    (isStalled && /^(rtt|plannedToReply)\./.test(metric.name))
  );
}

/**
 * Each stage of each target, with the thresholds that it would break if it stood alone.
 * @param {Result} result
 * @returns {JudgedStage[]} In the order of the stages.
 */
export function judgeStages(result) {
  const judged = [];
  for (let index = 0; result.trials.some(({ stages }) => stages.length > index); index++) {
    // One that takes no time is a jump, and its users arrive in the next.
    const trials = result.trials.flatMap((trial) =>
      trial.stages[index]?.durationMs ? stageAsTrial(trial, index) : [],
    );
    const own = { ...result, trials };
    const points = trialsByPoint(own);
    const broken = applyThresholds(own, points).filter(breaksStage);
    for (const group of points.flatMap(({ groups }) => groups))
      judged.push({ index, group, broken: broken.filter((gate) => gate.group === group) });
  }
  return judged;
}

/**
 * @param {JudgedStage[]} stages
 * @param {TrialGroup | null} whole
 */
export const stagesOf = (stages, whole) =>
  stages.filter(({ group }) => group.target === whole?.target && group.point === whole.point);

/**
 * The planned and the open users of a stage.
 * @param {TrialGroup} whole
 * @param {number} index
 */
export function usersIn({ trials }, index) {
  const reached = trials.filter(({ stages }) => stages.length > index);
  const { stages } = reached[0];
  const open = Math.min(...reached.map((trial) => trial.stages[index].open));
  return { fromUsers: stages[index - 1]?.users ?? 0, users: stages[index].users, open };
}
