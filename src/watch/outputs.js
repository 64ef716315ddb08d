import { readdirSync } from 'node:fs';
import { basename } from 'node:path';

/**
 * @typedef {object} Output Passes a run's seconds on as they come. It must never wait for its reader.
 * @property {() => void} [start] The plan is good, and the first trial is next.
 * @property {(second: import('../experiment/observer.js').TrialSecond) => void} add
 * @property {() => void} [endTrial] No connection is open any more.
 * @property {() => Promise<void>} stop Also after a run that never started.
 */

/**
 * @typedef {object} OutputKind A file in outputs/, which leaves what is slow to load until it is opened.
 * @property {{ value: string, help: string }} [flag] With one, `--NAME VALUE` opens it; without, `-o FILE.NAME`.
 * @property {(typed: string, note: (text: string) => void) => Promise<Output>} open Rejects where it could not work.
 */

const FOLDER = new URL('./outputs/', import.meta.url);

/** @type {Record<string, OutputKind>} */
export const OUTPUT_KINDS = Object.fromEntries(
  await Promise.all(
    readdirSync(FOLDER)
      .filter((file) => file.endsWith('.js'))
      .map(async (file) => [basename(file, '.js'), await import(new URL(file, FOLDER).href)]),
  ),
);

export const STREAMED_FORMATS = Object.keys(OUTPUT_KINDS).filter((name) => !OUTPUT_KINDS[name].flag);
