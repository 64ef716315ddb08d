/** @typedef {{ example: string, units: Record<string, number> }} Dimension */

/** Each kind of number that users type, with its units in lower case and their worth in the base unit. */
export const DIMENSIONS = {
  time: {
    example: '500ms, 10s or 2m',
    units: { us: 0.001, µs: 0.001, μs: 0.001, ms: 1, s: 1000, sec: 1000, m: 60_000, min: 60_000, h: 3_600_000 },
  },
  bytes: {
    example: '1024, 100kB or 4KiB',
    units: { '': 1, b: 1, kb: 1e3, mb: 1e6, gb: 1e9, kib: 2 ** 10, mib: 2 ** 20, gib: 2 ** 30 },
  },
  count: { example: '100 or 50k', units: { '': 1, k: 1e3 } },
  rate: { example: '0.5, 1000 or 50k', units: { '': 1, k: 1e3, '/s': 1, 'k/s': 1e3 } },
  percent: { example: '10%', units: { '%': 1 } },
  bandwidth: { example: '500Mbit/s', units: { 'mbit/s': 1e6, 'gbit/s': 1e9 } },
  number: { example: '1.5', units: { '': 1 } },
};

const NUMBER_AND_UNIT = /^([1-9]\d{0,2}(?:[,_\s]\d{3})+|(?!0\d)\d*\.?\d+(?:e[+-]?\d+)?)\s*(\D*)$/;

/**
 * Reads a number with a unit. Times come out in milliseconds, sizes in bytes.
 * @param {string | number} typed
 * @param {keyof typeof DIMENSIONS} dimension
 */
export function parseQuantity(typed, dimension) {
  const { example, units } = /** @type {Dimension} */ (DIMENSIONS[dimension]);
  const [, digits, unit] = NUMBER_AND_UNIT.exec(String(typed).trim().toLowerCase()) ?? [];
  const number = Number(digits?.replace(/[,_\s]/g, ''));
  if (Number.isFinite(number) && Object.hasOwn(units, unit)) return Number((number * units[unit]).toPrecision(15));
  if (number === 0 && unit === '') return 0;
  throw new Error(`"${typed}" ${unit === '' ? 'needs a unit' : 'is not valid'}; write it like ${example}`);
}

/** @param {number} value */
const withCommas = (value) => String(Math.round(value)).replace(/\B(?=(\d{3})+$)/g, ',');

/** Three significant digits, or the whole number where that has more. @param {number} value */
const significant = (value) => (Math.abs(value) >= 100 ? withCommas(value) : String(Number(value.toPrecision(3))));

/** @type {Record<keyof typeof DIMENSIONS, [number, string][]>} Largest first. */
const SCALES = {
  time: [
    [1000, ' s'],
    [1, ' ms'],
    [0.001, ' µs'],
  ],
  bytes: [
    [1e9, ' GB'],
    [1e6, ' MB'],
    [1e3, ' kB'],
    [1, ' B'],
  ],
  count: [[1, '']],
  rate: [[1, '/s']],
  percent: [[1, '%']],
  bandwidth: [
    [1e9, ' Gbit/s'],
    [1e6, ' Mbit/s'],
  ],
  number: [[1, '']],
};

/**
 * @param {number} value
 * @param {keyof typeof DIMENSIONS} dimension
 * @param {number} [margin] Shown as ± in the same unit.
 */
export function formatQuantity(value, dimension, margin) {
  const scales = SCALES[dimension];
  const [worth, unit] = scales.find(([least]) => Math.abs(value) >= least) ?? scales[scales.length - 1];
  // The value has three digits, so a narrower margin would claim more than it shows.
  const shownMargin = Math.max(margin ?? 0, Math.abs(value) / 1000) / worth;
  const spread = margin ? ` ±${significant(Number(shownMargin.toPrecision(2)))}` : '';
  return significant(value / worth) + spread + unit;
}

/** @param {number} count */
export const formatCount = (count) => formatQuantity(count, 'count');

/** @param {number} timeMs */
export const formatTime = (timeMs) => formatQuantity(timeMs, 'time');

/** @param {number} share A part of 1. */
export const formatShare = (share) => `${Math.round(share * 100)}%`;

/** @param {number} count @param {string} noun @param {string} [plural] */
export const counted = (count, noun, plural = `${noun}s`) => `${formatCount(count)} ${count === 1 ? noun : plural}`;

/**
 * @param {string} typed One time, or a range such as 500ms..2s.
 * @param {number} mostMs
 * @returns {[leastMs: number, mostMs: number]}
 */
export function parseTimeRange(typed, mostMs) {
  if (/\w *(-|–|to) *\d/.test(typed)) throw new Error('a range reads like 500ms..2s');
  const [fromMs, toMs = fromMs, ...rest] = typed.split('..').map((time) => parseQuantity(time.trim(), 'time'));
  if (rest.length > 0 || fromMs > toMs) throw new Error('a range reads like 500ms..2s');
  if (toMs > mostMs) throw new Error(`"${typed}" is above the limit of ${formatTime(mostMs)}`);
  return [fromMs, toMs];
}
