import { sumOf } from '../base/numbers.js';
import { FilePages } from './file-pages.js';
import { IS_LINUX, readProc } from './proc.js';
import { askPs } from './process-stats.js';

/**
 * @typedef {object} MemoryReading
 * @property {number} bytes
 * @property {'pss' | 'rss'} kind
 * @property {boolean} isAlone Whether it is what the processes would have with no neighbour to share pages with.
 */

/**
 * @param {string | undefined} text
 * @param {string} name
 */
function bytesOf(text, name) {
  const kibibytes = new RegExp(`^${name}:\\s+(\\d+)`, 'm').exec(text ?? '')?.[1];
  return kibibytes === undefined ? undefined : Number(kibibytes) * 1024;
}

/**
 * The best figures that Linux gives for a process. Adds its other pages to `filePages` where it has `anonymousBytes`.
 * @param {number} pid
 * @param {FilePages} filePages
 * @returns {{ anonymousBytes?: number, pssBytes?: number, rssBytes?: number }} Nothing for one that has ended.
 */
function readProcess(pid, filePages) {
  const rollup = readProc(`${pid}/smaps_rollup`);
  const anonymousBytes = bytesOf(rollup, 'Pss_Anon');
  return {
    anonymousBytes: anonymousBytes !== undefined && filePages.add(pid) ? anonymousBytes : undefined,
    pssBytes: bytesOf(rollup, 'Pss'),
    rssBytes: bytesOf(readProc(`${pid}/status`), 'VmRSS'),
  };
}

/**
 * The memory of some processes together. PSS divides a program's pages among all who run it, so a second nginx would
 * make the first look smaller. Here those pages count once and in full, which gives the PSS of a tree that runs alone.
 * @param {number[]} pids
 * @returns {Promise<MemoryReading>}
 */
export async function readMemory(pids) {
  if (!IS_LINUX) return { bytes: sumOf(await askPs(pids), ({ memory }) => memory), kind: 'rss', isAlone: false };
  const filePages = new FilePages();
  const processes = pids
    .map((pid) => {
      const figures = readProcess(pid, filePages);
      // A process that is caught in an exec has no pages for a moment.
      return figures.anonymousBytes === undefined ? readProcess(pid, filePages) : figures;
    })
    .filter(({ rssBytes }) => rssBytes !== undefined);
  if (processes.every(({ anonymousBytes }) => anonymousBytes !== undefined)) {
    const bytes = filePages.bytes + sumOf(processes, ({ anonymousBytes = 0 }) => anonymousBytes);
    return { bytes, kind: 'pss', isAlone: true };
  }
  return {
    bytes: sumOf(processes, ({ pssBytes, rssBytes = 0 }) => pssBytes ?? rssBytes),
    kind: processes.every(({ pssBytes }) => pssBytes !== undefined) ? 'pss' : 'rss',
    isAlone: false,
  };
}
