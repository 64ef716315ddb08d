import { openQuestions } from '../../src/analysis/open-questions.js';
import { fakeBattle, fakePoint, fakeTrial, seededNormal } from './results.js';

/** One round's scatter in a ratio of two targets, as measured in turns. */
export const SCATTER = { cpu: 0.0225, memory: 0.002, p50: 0.1, p99: 0.22 };

/**
 * A target whose figures are so many times the usual ones. It has half of a ratio's variance, times `spread`
 * squared, and `outliers` makes about one round in fifteen half as slow again.
 */
export function noisyTarget(normal, { cpu = 1, memory = 1, latency = 1, spread = 1, outliers, scatter } = {}) {
  const sd = { ...SCATTER, ...scatter };
  const noise = (kind) => Math.exp((spread * sd[kind] * normal()) / Math.SQRT2);
  return (slowdown) => {
    const time = slowdown * (outliers && normal() > 1.5 ? 1.5 : 1);
    return {
      cpuMs: cpu && 700 * cpu * time * noise('cpu'),
      rttMs: 0.15 * latency * time * noise('p50'),
      p99Ms: 0.6 * latency * time * noise('p99'),
      memoryBytes: 1e6 + 1.8e6 * memory * noise('memory'),
    };
  };
}

/**
 * Runs `--repeat auto` on a machine whose speed wanders by 10%: a look after every round, and the next round at
 * the first open point, until `budget` trials are spent. `targets` are functions of the slowdown and the point.
 */
export function autoBattle(normal, targets, budget, plan) {
  const result = { ...fakeBattle(targets, { repeats: 0, autoRepeat: true, ...plan }), complete: false };
  const rounds = new Map();
  let drift = 0;
  while (result.trials.length < budget) {
    const [question] = openQuestions(result);
    if (!question) break;
    const { point } = question;
    const repeat = (rounds.get(point) ?? 0) + 1;
    rounds.set(point, repeat);
    drift = 0.8 * drift + 0.06 * normal();
    for (const target of question.targets)
      result.trials.push(fakeTrial({ target, point, repeat, ...targets[target](Math.exp(drift), point) }));
    result.plan.repeats = Math.max(...rounds.values());
  }
  return { ...result, complete: true };
}

const handshakes = (label, rate, tls) =>
  fakePoint({
    label,
    workload: { amount: 100, 'connect-rate': rate, messages: 0, ...(tls && { tls }) },
    metrics: ['proxy.cpuPerConnection', 'handshake.p50'],
  });

const COST_POINTS = [
  fakePoint({ label: 'messages', metrics: ['proxy.cpuPerMessage', 'rtt.p50', 'rtt.p99'] }),
  handshakes('ws-handshakes', 2000, false),
  handshakes('wss-handshakes', 400, true),
  fakePoint({
    label: 'idle',
    workload: { amount: 100, messages: 0, hold: 500 },
    metrics: ['proxy.memoryPerConnection', 'proxy.peakMemory'],
  }),
];

/** The default battle, with time for five rounds a point. `haproxyCpu` is its CPU over nginx's at each point. */
export function costBattle(seed, haproxyCpu = [1.18, 1.25, 1.08, 1]) {
  const normal = seededNormal(7919 * seed);
  const at = (traitsAt) => (slowdown, point) => {
    const index = COST_POINTS.findIndex(({ label }) => label === point);
    const figures = noisyTarget(normal, traitsAt(index))(slowdown);
    if (index === 0) return figures;
    const window = { startMs: 0, elapsedMs: 3000, drainMs: 0 };
    const { rtt } = fakeTrial({ rttMs: 4 * figures.rttMs });
    return { ...figures, cpuMs: figures.cpuMs && figures.cpuMs / 70, window, handshake: rtt, rtt: null };
  };
  const targets = {
    control: at(() => ({ cpu: null, latency: 0.6 })),
    'http-proxy': at((i) => ({ cpu: [1.53, 3.6, 1.9, 1][i], memory: 2, latency: 1.4, spread: 1.5 })),
    nginx: at(() => ({})),
    haproxy: at((i) => ({ cpu: haproxyCpu[i], memory: 0.3 })),
  };
  return autoBattle(normal, targets, 80, { points: COST_POINTS, title: 'What each proxy costs' });
}

/** The share of attempts that come out true. Each is given its number, from 1. */
export const shareOf = (count, attempt) =>
  Array.from({ length: count }, (_, i) => attempt(i + 1)).filter(Boolean).length / count;
