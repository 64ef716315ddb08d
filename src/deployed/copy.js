/** @import { Change, Statement } from './statement.js' */

// A copy is a template whose tags are marked by two control characters. No config may hold them, so the user's text,
// braces and all, stays text.
const OPEN = '\x01';
const CLOSE = '\x02';

/** A value that the rig fills in. @param {string} name */
export const slot = (name) => `${OPEN}${name}${CLOSE}`;

/**
 * Text that is there if the rig's value is set, and once for each item if that is a list.
 * @param {string} name
 * @param {string} text
 */
export const when = (name, text) => slot(`#${name}`) + text + slot(`/${name}`);

/**
 * @param {string} name
 * @param {string} text
 */
export const unless = (name, text) => slot(`^${name}`) + text + slot(`/${name}`);

/** @param {string} text */
const oneLine = (text) => text.replace(/\p{Cc}/gu, ' ');

/**
 * A line of the copy, which says where it came from.
 * @param {Statement} statement
 * @param {string} text
 */
export const lineFrom = ({ at }, text) => `${text} # ${oneLine(at)}\n`;

/** @param {string} text */
export const asTemplate = (text) => `{{=${OPEN} ${CLOSE}=}}${text}`;

/** What goes with a copy's text: how it differs from the original, and the files that it reads. */
export class Notes {
  /** @type {Change[]} */
  #changes = [];
  /** @type {Map<string, { name: string, text: string }>} */
  #files = new Map();
  /** @type {string[]} */
  #missing = [];
  /** @type {Map<string, { index: number, count: number }>} */
  #servers = new Map();
  #nameCount = 0;

  /**
   * @param {Statement} statement
   * @param {string} change
   */
  change({ at, words }, change) {
    this.#changes.push({ at, directive: words[0], change });
  }

  /**
   * @param {Statement} statement
   * @param {string} reason
   */
  leaveOut(statement, reason) {
    this.change(statement, `left out: ${reason}`);
    return '';
  }

  /**
   * An include that names nothing here. Production may have something there, so the report says so.
   * @param {Statement} include
   */
  miss(include) {
    this.#missing.push(`${include.words[1]} (${include.at})`);
    this.leaveOut(include, "it matches nothing in the config's folder");
  }

  /**
   * The name of a list that the rig fills: the backend's ports that stand for one server of a group.
   * @param {number} position
   * @param {boolean[]} areBackups For each server of the group. They get the last backends, as a drill kills the first.
   */
  portsOfServer(position, areBackups) {
    const count = areBackups.length;
    const index = [...areBackups.keys()]
      .sort((a, b) => Number(areBackups[a]) - Number(areBackups[b]))
      .indexOf(position);
    const name = `server-${index}-of-${count}`;
    this.#servers.set(name, { index, count });
    return name;
  }

  /** A name in the trial's folder. @param {string} stem */
  newName(stem) {
    return `${stem}-${++this.#nameCount}`;
  }

  /**
   * Takes a file along, and gives its name in the trial's folder.
   * @param {Statement} statement
   * @param {{ name: string, asSaved: string }} file
   */
  carry(statement, { name, asSaved: text }) {
    const carried = this.#files.getOrInsertComputed(name, () => ({ name: this.newName('file'), text }));
    this.change(statement, `reads a copy of ${name}`);
    return carried.name;
  }

  summary() {
    const files = Object.fromEntries([...this.#files.values()].map(({ name, text }) => [name, text]));
    return { changes: this.#changes, missing: this.#missing, files, servers: Object.fromEntries(this.#servers) };
  }
}
