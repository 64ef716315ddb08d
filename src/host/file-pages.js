import { closeSync, openSync, readSync } from 'node:fs';
import { endianness } from 'node:os';
import { sumOf } from '../base/numbers.js';
import { readProc } from './proc.js';

/** A line of /proc/PID/maps that can be read and has an inode: its addresses, offset, and device with inode. */
const FILE_MAPPING = /^(\w+)-(\w+) r\S+ (\w+) (\S+ [1-9]\d*)/gm;
/** In /proc/PID/pagemap, a page has 64 bits. The top byte says whether it is in memory, and a file's or shared. */
const ENTRY_BYTES = 8;
const TOP_BYTE = endianness() === 'LE' ? 7 : 0;
const PRESENT_AND_SHARED = 0b1010_0000;
/** Past this, as for a database that maps its files, going through the pages is no longer cheap. */
const MOST_PAGES = 2 ** 21;

/** @type {number | undefined} */
let knownPageBytes;
function pageBytes() {
  knownPageBytes ??= 1024 * Number(/^KernelPageSize:\s+(\d+)/m.exec(readProc('self/smaps') ?? '')?.[1] ?? 4);
  return knownPageBytes;
}

/** The pages of files and of shared memory that some processes have in memory, each counted once. */
export class FilePages {
  /** @type {Map<string, Set<number>>} */
  #pagesByFile = new Map();

  /**
   * @param {number} pid
   * @returns {boolean} Whether its pages could be told.
   */
  add(pid) {
    const toPages = (/** @type {string} */ hex) => Number.parseInt(hex, 16) / pageBytes();
    const mappings = [...(readProc(`${pid}/maps`) ?? '').matchAll(FILE_MAPPING)].map(([, from, to, offset, file]) => ({
      file,
      firstPage: toPages(from),
      firstPageOfFile: toPages(offset),
      count: toPages(to) - toPages(from),
    }));
    if (mappings.length === 0 || mappings.some(({ count }) => count > MOST_PAGES)) return false;
    let descriptor;
    try {
      descriptor = openSync(`/proc/${pid}/pagemap`, 'r');
      for (const { file, firstPage, firstPageOfFile, count } of mappings) {
        const entries = Buffer.alloc(count * ENTRY_BYTES);
        readSync(descriptor, entries, 0, entries.length, firstPage * ENTRY_BYTES);
        const pages = this.#pagesByFile.getOrInsertComputed(file, () => new Set());
        for (let i = 0; i < count; i++) {
          if ((entries[i * ENTRY_BYTES + TOP_BYTE] & PRESENT_AND_SHARED) === PRESENT_AND_SHARED)
            pages.add(firstPageOfFile + i);
        }
      }
      return true;
    } catch {
      return false;
    } finally {
      if (descriptor !== undefined) closeSync(descriptor);
    }
  }

  get bytes() {
    return pageBytes() * sumOf(this.#pagesByFile.values(), ({ size }) => size);
  }
}
