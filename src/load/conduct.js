import { epochMs, fromEpochMs, milestone, sleepUntil } from '../base/clock.js';
import { sumOf } from '../base/numbers.js';
import { mostOpen, startsTogether } from '../plan/schedule.js';
import { Recorder } from '../results/recorder.js';

/** @import { Finding, Recording } from '../results/schema.js' */

/**
 * @typedef {object} Progress
 * @property {'waiting' | 'opening' | 'warming up' | 'sending' | 'holding' | 'closing'} phase
 * @property {number} elapsedMs
 * @property {Record<'open' | 'opened' | 'failed' | 'sent' | 'answered', number>} counts
 */

/**
 * @typedef {object} Direction
 * @property {AbortSignal} signal
 * @property {number} [startAtEpochMs]
 * @property {(progress: Progress) => void} onProgress
 * @property {() => Promise<unknown>} onStart
 * @property {() => Promise<unknown>} onWindowBegin Only under --duration, like the next.
 * @property {() => Promise<unknown>} onWindowEnd
 * @property {() => Promise<unknown>} onHold When all are open and a --hold begins.
 */

const POLL_MS = 250;
const SAMPLER_LEAD_MS = 100;
/** Time for a step to reach every worker, and for each connection to be lined up, before the moment that it names. */
const LEAD_MS = 20;
const LEAD_MS_PER_CONNECTION = 0.002;

/**
 * A lost worker takes its last second with it, and leaves messages that were sent and never settled.
 * @param {Recorder} recorder
 */
function settleAccounts({ total }) {
  const { messages } = total;
  const unsettledCount = messages.sent - messages.answered - messages.lost;
  if (unsettledCount === 0) return;
  messages.lost += unsettledCount;
  total.countError('generator-lost', unsettledCount);
}

/**
 * Takes a load through its steps, and adds up what it reports.
 * @param {import('./crew.js').Crew} crew
 * @param {import('../plan/load-plan.js').LoadPlan} plan
 * @param {Direction} direction
 * @returns {Promise<{ recordings: Recording[], findings: Finding[], startedAt: string }>} A recording for each URL.
 */
export async function conduct(crew, plan, direction) {
  const { signal, startAtEpochMs } = direction;
  const recorders = plan.urls.map(() => new Recorder());
  /** @type {Map<string, Finding>} */
  const findings = new Map();
  /** @type {Progress['phase']} */
  let phase = 'opening';
  let originEpochMs = startAtEpochMs ?? epochMs();
  const aborted = milestone();
  const stop = () => {
    aborted.reach();
    crew.stop();
  };

  async function collect() {
    const report = await crew.poll();
    const elapsedMs = epochMs() - originEpochMs;
    for (const { urlIndex, recording } of report.recordings) recorders[urlIndex].add(recording);
    for (const recorder of recorders) recorder.compact(elapsedMs / 1000);
    for (const finding of report.findings) if (!findings.has(finding.code)) findings.set(finding.code, finding);
    if (report.isBroken) stop();
    const { open = 0, opened = 0, failed = 0, sent = 0, answered = 0 } = report.unreported;
    const counts = {
      open,
      opened: opened + sumOf(recorders, ({ total }) => total.connections.opened),
      failed: failed + sumOf(recorders, ({ total }) => total.connections.failed),
      sent: sent + sumOf(recorders, ({ total }) => total.messages.sent),
      answered: answered + sumOf(recorders, ({ total }) => total.messages.answered),
    };
    direction.onProgress({ phase: elapsedMs < 0 ? 'waiting' : phase, elapsedMs, counts });
  }

  async function takeSteps() {
    await sleepUntil(fromEpochMs(originEpochMs - SAMPLER_LEAD_MS), aborted.reached);
    await direction.onStart();
    originEpochMs = Math.max(epochMs(), signal.aborted ? 0 : originEpochMs);
    await crew.open(originEpochMs);
    const startEpochMs = epochMs() + (startsTogether(plan) ? LEAD_MS + LEAD_MS_PER_CONNECTION * mostOpen(plan) : 0);
    const sent = crew.send(startEpochMs);
    if (plan.durationMs !== null) {
      phase = 'warming up';
      await sleepUntil(fromEpochMs(startEpochMs + plan.warmupMs), sent);
      await direction.onWindowBegin();
    }
    phase = 'sending';
    await sent;
    if (plan.durationMs !== null) await direction.onWindowEnd();
    if (plan.holdMs !== null) await direction.onHold();
    const closeEpochMs = epochMs() + (plan.holdMs ?? 0);
    const closed = crew.close(closeEpochMs);
    phase = 'holding';
    await sleepUntil(fromEpochMs(closeEpochMs), closed);
    phase = 'closing';
    await closed;
  }

  signal.addEventListener('abort', stop);
  if (signal.aborted) stop();
  let collecting = Promise.resolve();
  const poller = setInterval(() => {
    collecting = collecting.then(collect);
  }, POLL_MS);
  await takeSteps().finally(() => clearInterval(poller));
  await collecting.then(collect);
  signal.removeEventListener('abort', stop);
  if (plan.reply !== 'none') recorders.forEach(settleAccounts);
  return {
    recordings: recorders.map((recorder) => recorder.finish()),
    findings: [...findings.values()],
    startedAt: new Date(originEpochMs).toISOString(),
  };
}
