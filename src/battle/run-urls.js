import { epochMs } from '../base/clock.js';
import { UsageError } from '../base/errors.js';
import { formatQuantity, formatTime } from '../base/quantity.js';
import { Teardown } from '../base/teardown.js';
import { describeMachine } from '../host/machine.js';
import { conduct } from '../load/conduct.js';
import { startWorkers } from '../load/start-workers.js';
import { shareOf, WHOLE } from '../plan/split.js';
import { Distribution } from '../results/distribution.js';
import { makeResult } from '../results/result.js';
import { makeTrial } from '../results/trial.js';
import { findCapacity } from './capacity.js';

/** @import { RunPlan } from '../plan/run-plan.js' */
/** @import { Observer } from './observer.js' */

const LATE_AFTER_MS = 250;

/** @param {number} pid @param {Teardown} teardown */
async function watchProcess(pid, teardown) {
  const [{ Service }, { processTree }] = await Promise.all([
    import('../rig/service.js'),
    import('../host/process-tree.js'),
  ]);
  if ((await processTree([pid])).length === 0) throw new UsageError(`--pid: there is no process ${pid}`);
  const service = Service.running('proxy', pid);
  teardown.add(() => service.sampler.cancel());
  return service;
}

/**
 * Loads all URLs at once.
 * @param {RunPlan} plan @param {RunPlan['load']} load @param {number} repeat @param {Observer} observer
 */
async function measure(plan, load, repeat, observer) {
  const { shard, startAtEpochMs, targets, point } = plan;
  const teardown = new Teardown();
  try {
    const service = plan.pid === null ? null : await watchProcess(plan.pid, teardown);
    const starting = startWorkers(load, shard ?? WHOLE, teardown);
    // This loads the histogram library while the workers start, and not while they measure.
    setImmediate(() => new Distribution());
    const crew = await starting;
    const lateMs = startAtEpochMs === null ? 0 : epochMs() - startAtEpochMs;
    const sampler = service?.sampler;
    const { recordings, findings, startedAt } = await conduct(crew, load, {
      ...observer,
      startAtEpochMs: lateMs < 0 ? (startAtEpochMs ?? undefined) : undefined,
      onStart: async () => sampler?.start(),
      onWindowBegin: async () => sampler?.beginWindow(),
      onWindowEnd: async () => sampler?.endWindow(),
      onHold: async () => sampler?.notePeak(),
    });
    const { usage = null, fault } = (await service?.finish()) ?? {};
    if (fault) findings.push(fault);
    if (lateMs > LATE_AFTER_MS)
      findings.push({
        code: 'shard-late',
        message: `Began ${formatTime(lateMs)} after --start-at. Give a later time, and check the clocks.`,
      });
    const ownRate = ((load.messagesPerSecond ?? 0) * shareOf(load.amount, shard ?? WHOLE)) / load.amount;
    return recordings.map((recording, i) => {
      const trial = makeTrial({
        target: targets[i],
        point: point.label,
        repeat,
        startedAt,
        ...recording,
        proxy: usage,
        findings: [...findings],
      });
      observer.diagnose(trial, { ...point.workload, ...(ownRate > 0 && { rate: ownRate }) });
      return trial;
    });
  } finally {
    await teardown.run();
  }
}

/**
 * @param {RunPlan} plan
 * @param {Observer} observer
 */
export async function runUrls(plan, observer) {
  const { load, targets, repeats, thresholds, shard, startAtEpochMs } = plan;
  const startAt = startAtEpochMs === null ? null : new Date(startAtEpochMs).toISOString();
  const result = makeResult({
    command: 'run',
    title: targets.join(', '),
    targets,
    repeats,
    thresholds,
    points: [plan.point],
    shard: shard && { ...shard, startAt },
  });
  observer.onPlanned(result, repeats);
  for (let repeat = 1; repeat <= repeats && !observer.signal.aborted; repeat++) {
    /** @param {number | null} messagesPerSecond */
    const atRate = (messagesPerSecond) => {
      const rate = plan.findsCapacity && formatQuantity(messagesPerSecond ?? 0, 'rate');
      observer.onTrialStart([rate, repeats > 1 && `repeat ${repeat}`].filter(Boolean).join(', '));
      return measure(plan, { ...load, messagesPerSecond }, repeat, observer);
    };
    const trials = plan.findsCapacity
      ? [
          await findCapacity(
            load.messagesPerSecond ?? 0,
            async (rate) => (await atRate(rate))[0],
            (step) => observer.judge(step, result),
            observer.signal,
          ),
        ]
      : await atRate(load.messagesPerSecond);
    result.trials.push(...trials);
    result.environment = [describeMachine('load')];
    if (repeats > 1) await observer.onTrialEnd(result);
  }
  result.complete = !observer.signal.aborted;
  return result;
}
