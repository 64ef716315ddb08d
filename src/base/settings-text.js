import { formatCount, formatTime } from './quantity.js';

const TIMES = ['interval', 'duration', 'warmup', 'hold', 'timeout'];

/**
 * One setting as a reader wants it. Nothing is rounded, since this also names points.
 * @param {string} name
 * @param {string | number | boolean} value
 */
export function formatSetting(name, value) {
  if (typeof value === 'boolean') return value ? 'on' : 'off';
  if (typeof value === 'string') return value;
  if (TIMES.includes(name)) return Number(value.toPrecision(3)) === value ? formatTime(value) : `${value} ms`;
  return (Number.isInteger(value) ? formatCount(value) : String(value)) + (name === 'buffer' ? ' B' : '');
}

/** @param {Record<string, string | number | boolean>} settings */
export const formatSettings = (settings) =>
  Object.entries(settings)
    .map(([name, value]) => `${name} ${formatSetting(name, value)}`)
    .join(', ');
