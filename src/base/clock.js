import { performance } from 'node:perf_hooks';

/** Milliseconds on this process's monotonic clock. */
export const nowMs = () => performance.now();

/** The same clock since 1970, which is how processes name a moment to each other. */
export const epochMs = () => performance.timeOrigin + performance.now();

/** @param {number} atEpochMs */
export const fromEpochMs = (atEpochMs) => atEpochMs - performance.timeOrigin;

/**
 * Resolves at a moment of `nowMs`, never before it, or as soon as `sooner` resolves.
 * @param {number} atMs
 * @param {Promise<unknown>} [sooner]
 * @returns {Promise<void>}
 */
export function sleepUntil(atMs, sooner) {
  return new Promise((resolve) => {
    /** @type {NodeJS.Timeout | undefined} */
    let timer;
    const check = () => {
      const leftMs = atMs - nowMs();
      if (leftMs <= 0) resolve();
      else timer = setTimeout(check, Math.min(leftMs, 3_600_000));
    };
    sooner?.then(() => resolve(clearTimeout(timer)));
    check();
  });
}

/** A promise together with the function that resolves it. */
export function milestone() {
  /** @type {PromiseWithResolvers<void>} */
  const { promise, resolve } = Promise.withResolvers();
  return { reached: promise, reach: resolve };
}
