import { Distribution } from '../../src/results/distribution.js';
import { makeResult } from '../../src/results/result.js';
import { makeTrial } from '../../src/results/trial.js';

/** Normal numbers from a seed. */
export function seededNormal(seed) {
  let state = seed;
  const uniform = () => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  return () => Math.sqrt(-2 * Math.log(uniform())) * Math.cos(2 * Math.PI * uniform());
}

const EMPTY = makeTrial({ target: '', point: '', repeat: 1 });
const SAMPLE = new Distribution();
SAMPLE.recordMs(1, 30_000);
const LATENCY = SAMPLE.latency();

/** A made-up trial of 30,000 round trips. A `cpuMs` of null is the control. */
export function fakeTrial({
  cpuMs = 600,
  rttMs = 0.1,
  p99Ms = 4 * rttMs,
  memoryBytes = 1e7,
  lost = 0,
  connections,
  proxy,
  ...parts
}) {
  const usage = {
    elapsedMs: 3000,
    cpuMs,
    busiestProcessCpuMs: cpuMs,
    cpuStepMs: 0.001,
    isMemoryAlone: true,
    processes: 1,
    idleMemoryBytes: 1e6,
    peakMemoryBytes: memoryBytes,
  };
  return {
    ...EMPTY,
    elapsedMs: 3000,
    window: { startMs: 20, elapsedMs: 3000, drainMs: 0 },
    connections: { ...EMPTY.connections, attempted: 100, opened: 100, peak: 100, ...connections },
    messages: { ...EMPTY.messages, sent: 30_000 + lost, answered: 30_000, lost },
    rtt: { ...LATENCY, p50Ms: rttMs, p99Ms },
    proxy:
      cpuMs === null ? null : { ...usage, memoryKind: 'pss', cpuPercent: null, memoryKiB: null, series: [], ...proxy },
    findings: [],
    ...parts,
  };
}

export const fakePoint = ({ label = '', ...parts } = {}) => ({
  label,
  sweep: label,
  values: {},
  workload: { rate: 10_000 },
  metrics: ['proxy.cpuPerMessage', 'rtt.p50', 'rtt.p99', 'proxy.peakMemory'],
  fitted: false,
  ...parts,
});

/** The part of a trial that has these findings. */
export const found = (...codes) => ({ findings: codes.map((code) => ({ code, message: 'evidence' })) });

/** A made-up battle. `targets` gives, for each name, a function from the round and the point to the trial's figures. */
export function fakeBattle(targets, { repeats = 5, workload = { rate: 10_000 }, metrics, ...plan } = {}) {
  const control = 'control' in targets ? 'control' : null;
  const result = makeResult({
    command: 'battle',
    title: 'made up',
    targets: Object.keys(targets),
    control,
    bare: control ? [control] : [],
    repeats,
    points: [fakePoint({ workload, ...(metrics && { metrics }) })],
    thresholds: [],
    ...plan,
  });
  for (let repeat = 1; repeat <= repeats; repeat++) {
    for (const point of result.plan.points) {
      for (const [target, figures] of Object.entries(targets))
        result.trials.push(fakeTrial({ target, point: point.label, repeat, ...figures(repeat, point) }));
    }
  }
  return { ...result, complete: true };
}
