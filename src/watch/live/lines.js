// The live figures as text: a frame for a terminal, and a line for a log.
import { maxOf } from '../../base/numbers.js';
import { counted, formatCount, formatTime } from '../../base/quantity.js';

/** @import { Course, LiveFigures } from './figures.js' */

const BARS = '▁▂▃▄▅▆▇█';
const NO_SAMPLES = 'no samples';
const LABEL_COLUMNS = 13;
const MOST_CAUSES = 4;
const LEAST_BARS = 8;

/** @param {number} timeMs */
export const clock = (timeMs) =>
  `${Math.floor(timeMs / 60_000)}:${String(Math.floor(timeMs / 1000) % 60).padStart(2, '0')}`;

/** @param {unknown[]} parts */
const joined = (parts) => parts.filter(Boolean).join(', ');

/** @param {LiveFigures} figures */
function status({ progress: { phase, elapsedMs }, leftMs }) {
  if (phase === 'waiting') return elapsedMs < 0 ? `starts in ${clock(-elapsedMs)}` : 'starting';
  return joined([`${clock(elapsedMs)} ${phase}`, leftMs && `${clock(leftMs + 500)} left`]);
}

/**
 * @param {LiveFigures} figures
 * @param {'opened' | 'sent' | 'answered'} name
 */
function withRate(figures, name) {
  const count = figures.progress.counts[name];
  const perSecond = figures.perSecond(name);
  // That nothing opens any more is no news. That nothing is answered is.
  const hasRate = perSecond !== null && (perSecond > 0 || name !== 'opened');
  return count > 0 && `${formatCount(count)} ${name}${hasRate ? ` (${formatCount(perSecond)}/s)` : ''}`;
}

/** @param {LiveFigures} figures */
function connections(figures) {
  const { open, failed } = figures.progress.counts;
  return joined([`${formatCount(open)} open`, withRate(figures, 'opened'), failed && `${formatCount(failed)} failed`]);
}

/** @param {LiveFigures} figures */
const messages = (figures) => joined([withRate(figures, 'sent'), withRate(figures, 'answered')]);

/** @param {LiveFigures} figures */
function commonestCauses({ causes }) {
  const all = Object.entries(causes).sort(([, a], [, b]) => b - a);
  const named = all.slice(0, MOST_CAUSES).map(([cause, count]) => `${formatCount(count)} ${cause}`);
  return joined([...named, all.length > MOST_CAUSES && counted(all.length - MOST_CAUSES, 'more cause')]);
}

/**
 * A bar for each second, from zero to the highest of them, and a dot where there was no sample.
 * @param {(number | undefined)[]} valuesMs
 * @param {number} columns
 */
function chart(valuesMs, columns) {
  const barCount = columns - '  top 9.99 ms'.length;
  const shown = valuesMs.slice(-barCount);
  const topMs = maxOf(shown, (valueMs) => valueMs ?? 0);
  if (barCount < LEAST_BARS || topMs === 0) return '';
  const bars = shown.map((valueMs) =>
    valueMs === undefined ? '·' : BARS[Math.round(((BARS.length - 1) * valueMs) / topMs)],
  );
  return `${bars.join('')}  top ${formatTime(topMs)}`;
}

/**
 * @param {Course} course
 * @param {number} columns
 */
const courseLines = ({ timing, seconds }, columns) =>
  /** @type {const} */ (['p50', 'p99']).map((name) => {
    const valuesMs = seconds.map((second) => second?.[`${name}Ms`]);
    const latestMs = valuesMs.at(-1);
    const latest = latestMs === undefined ? NO_SAMPLES : formatTime(latestMs);
    const start = `${`${timing} ${name}`.padEnd(LABEL_COLUMNS)} ${latest.padEnd(NO_SAMPLES.length)} `;
    return start + chart(valuesMs, columns - start.length);
  });

/**
 * @param {LiveFigures} figures
 * @param {number} columns
 */
export function frameLines(figures, columns) {
  if (figures.progress.phase === 'waiting') return [status(figures)];
  const { errorCount, courses, progress } = figures;
  /** @type {(label: string, text: string) => string[]} */
  const row = (label, text) => (text ? [`${label.padEnd(LABEL_COLUMNS)} ${text}`] : []);
  return [
    status(figures),
    ...row('Connections', connections(figures)),
    ...row('Messages', messages(figures)),
    ...row('Errors', commonestCauses(figures) || (errorCount > 0 ? formatCount(errorCount) : 'none')),
    ...courses.flatMap((course) => [
      ...(progress.targets.length > 1 ? [course.target] : []),
      ...courseLines(course, columns),
    ]),
  ];
}

/** @param {LiveFigures} figures */
export function logLine(figures) {
  if (figures.progress.phase === 'waiting') return status(figures);
  const { courses, progress } = figures;
  const latencies = courses.map(({ target, timing, seconds }) => {
    const latest = seconds.at(-1);
    const text = latest ? `p50 ${formatTime(latest.p50Ms)}, p99 ${formatTime(latest.p99Ms)}` : `has ${NO_SAMPLES}`;
    return `${progress.targets.length > 1 ? `${target} ` : ''}${timing} ${text}`;
  });
  const causes = commonestCauses(figures);
  const parts = [connections(figures), messages(figures), ...latencies, causes && `errors: ${causes}`];
  return `${status(figures)}: ${parts.filter(Boolean).join('; ')}`;
}
