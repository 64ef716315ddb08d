import { createHash } from 'node:crypto';
import { basename, dirname, isAbsolute, join, relative, resolve } from 'node:path';
import { refusal } from './statement.js';

const MAX_READS = 1000;
const MAX_TOTAL_CHARACTERS = 10e6;
const MAX_LINKS = 16;
/** A file in one of these belongs to the config in the folder above. */
const SITE_FOLDER = /^(sites-.*|.*\.d|servers|vhosts)$/;

/** @param {string} path */
export const isGlob = (path) => /[*?[]/.test(path);

/** @param {string} glob One part of a path. */
function globPattern(glob) {
  const source = glob.replace(/\[!?[\w.-]+\]|[^\w]/g, (part) => {
    if (part.length > 1) return part.replace('!', '^');
    return { '*': '.*', '?': '.' }[part] ?? `\\${part}`;
  });
  return new RegExp(`^${glob.startsWith('.') ? '' : '(?!\\.)'}${source}$`);
}

/**
 * The files of one config. A path such as /etc/nginx/conf.d/ws.conf means production's file, so it is looked for in the
 * config's own folder and never in this machine's /etc, where a change to it would go unseen.
 */
export class Source {
  #tree;
  #main;
  #roots;
  #hash = createHash('sha256');
  #readCount = 0;
  #characterCount = 0;

  /**
   * @param {import('./trees.js').Tree} tree
   * @param {string} main An absolute path, with no link among its folders.
   */
  constructor(tree, main) {
    this.#tree = tree;
    this.#main = main;
    const folder = dirname(main);
    this.#roots = SITE_FOLDER.test(basename(folder)) ? [dirname(folder), folder] : [folder];
  }

  /**
   * Where a path of production's may be here, the likeliest first.
   * @param {string} path
   */
  #candidates(path) {
    if (!isAbsolute(path)) return this.#roots.map((root) => resolve(root, path));
    if (resolve(path).startsWith(join(this.#roots[0], '/'))) return [resolve(path)];
    const parts = resolve(path).split('/').slice(1);
    // A bare *.conf would match the main file.
    const endings = parts.map((_, i) => parts.slice(i).join('/')).filter((end) => end.includes('/') || !isGlob(end));
    return endings.flatMap((end) => this.#roots.map((root) => join(root, end)));
  }

  /**
   * Follows links, and gives what is there in the end.
   * @param {string} path
   * @returns {string | undefined}
   */
  #follow(path, linkCount = 0) {
    if (path === '/') return path;
    const folder = this.#follow(dirname(path), linkCount);
    const here = folder && join(folder, basename(path));
    const type = here && this.#tree.typeOf(here);
    if (!here || !type || linkCount > MAX_LINKS) return undefined;
    if (type !== 'link') return here;
    const target = this.#tree.target(here);
    const next = isAbsolute(target) ? this.#candidates(target) : [resolve(folder, target)];
    for (const candidate of next.filter((other) => other !== here)) {
      const found = this.#follow(candidate, linkCount + 1);
      if (found) return found;
    }
    return undefined;
  }

  /**
   * @param {string} pattern
   * @returns {string[]}
   */
  #expand(pattern) {
    if (!isGlob(relative(this.#roots[0], pattern))) return this.#follow(pattern) ? [pattern] : [];
    const matches = globPattern(basename(pattern));
    return this.#expand(dirname(pattern)).flatMap((path) => {
      const folder = this.#follow(path);
      const names = folder && this.#tree.typeOf(folder) === 'folder' ? this.#tree.list(folder) : [];
      return names.filter((name) => matches.test(name)).map((name) => join(path, name));
    });
  }

  /**
   * @param {string} path
   * @param {{ at: string }} place What asks for it.
   */
  #read(path, place) {
    const name = relative(this.#roots[0], path);
    const real = this.#follow(path);
    const type = real && this.#tree.typeOf(real);
    if (type === 'folder') throw refusal(place, `${name}${this.#tree.suffix} is a folder; name a file`);
    if (!real || type !== 'file') throw refusal(place, `there is no file ${name}${this.#tree.suffix}`);
    const asSaved = this.#tree.read(real);
    // A checkout on Windows is the same config, also inside a quote that spans lines.
    const text = asSaved.replaceAll('\r\n', '\n');
    this.#characterCount += text.length;
    if (++this.#readCount > MAX_READS || this.#characterCount > MAX_TOTAL_CHARACTERS)
      throw refusal(place, 'the config is beyond the limit of 1,000 included files, or of 10 MB in all');
    const controlAt = text.search(/[^\P{Cc}\t\r\n]/u);
    const label = name + this.#tree.suffix;
    if (controlAt !== -1)
      throw refusal({ at: `${label}:${text.slice(0, controlAt).split('\n').length}` }, 'this is a control character');
    this.#hash.update(JSON.stringify([name, text]));
    return { name: label, text, asSaved };
  }

  readMain() {
    return this.#read(this.#main, { at: dirname(this.#main) });
  }

  /**
   * The files that a path or a glob in the config means, in order.
   * @param {string} path
   * @param {{ at: string }} place
   */
  readAll(path, place) {
    const matches = this.#candidates(path).map((candidate) => this.#expand(candidate));
    return (matches.find(({ length }) => length > 0) ?? []).sort().map((match) => this.#read(match, place));
  }

  /**
   * @param {string} path
   * @param {{ at: string }} place
   */
  readOne(path, place) {
    const [file] = this.readAll(path, place);
    if (!file) throw refusal(place, `${path} is not in the config's folder; put a copy of it there`);
    return file;
  }

  /** Of all that has been read. */
  hash() {
    return this.#hash.copy().digest('hex');
  }
}
