import { OUTPUT_KINDS, STREAMED_FORMATS } from '../watch/outputs.js';
import { formatOf } from './outputs.js';

/** @import { Output } from '../watch/outputs.js' */

/** @param {string} path */
export const isStreamed = (path) => STREAMED_FORMATS.includes(formatOf(path));

/**
 * Opens the outputs that follow a run second by second, as one.
 * @param {import('./outputs.js').OutputOptions & Record<string, any>} options
 * @param {(text: string) => void} note
 * @returns {Promise<Required<Output> & { isEmpty: boolean }>}
 */
export async function openStreams(options, note) {
  const asked = Object.entries(OUTPUT_KINDS).flatMap(([name, { flag, open }]) => {
    const values = flag ? [options[name] ?? []].flat() : options.output?.filter((path) => formatOf(path) === name);
    return Array.from(new Set(values), (typed) => open(typed, note));
  });
  const outputs = await Promise.all(asked);
  return {
    isEmpty: outputs.length === 0,
    start() {
      for (const output of outputs) output.start?.();
    },
    add(second) {
      for (const output of outputs) output.add(second);
    },
    endTrial() {
      for (const output of outputs) output.endTrial?.();
    },
    async stop() {
      const stops = outputs.map((output) => output.stop());
      // One that fails must not cut the others short.
      await Promise.allSettled(stops);
      await Promise.all(stops);
    },
  };
}
