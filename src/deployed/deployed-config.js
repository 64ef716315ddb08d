import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UsageError } from '../base/errors.js';
import { chooseListeners } from './aim.js';
import { asTemplate, Notes, slot } from './copy.js';
import { haproxySetting, haproxyWorkers } from './haproxy/keywords.js';
import { HaproxyRewriter } from './haproxy/rewrite.js';
import { haproxyRoutes } from './haproxy/routes.js';
import { isSection, parseHaproxy } from './haproxy/syntax.js';
import { holdsData, nginxSetting, nginxWorkers } from './nginx/directives.js';
import { readNginx } from './nginx/includes.js';
import { NginxRewriter } from './nginx/rewrite.js';
import { nginxRoutes } from './nginx/routes.js';
import { Source } from './source.js';
import { everyStatement } from './statement.js';
import { DISK, treeAtCommit } from './trees.js';

/** @import { Statement } from './statement.js' */

const DIALECTS = {
  nginx: {
    read: readNginx,
    routes: nginxRoutes,
    setting: nginxSetting,
    workers: nginxWorkers,
    Rewriter: NginxRewriter,
  },
  haproxy: {
    read: parseHaproxy,
    routes: haproxyRoutes,
    setting: haproxySetting,
    workers: haproxyWorkers,
    Rewriter: HaproxyRewriter,
  },
};
/** A shorter word is more likely a keyword, and blanking it would garble the proxy's message. */
const SHORTEST_SECRET = 8;

/**
 * An HAProxy config starts with a section, or a condition, and no nginx directive has such a name.
 * @param {string} text
 */
function dialectOf(text) {
  const [, first = ''] = /^[ \t]*([^#\s]+)/m.exec(text) ?? [];
  return isSection(first) || first === '.if' ? 'haproxy' : 'nginx';
}

/**
 * Parts the settings that a report may show from the other values, any of which may be a secret.
 * @param {Statement[]} statements
 * @param {(words: string[]) => string[] | null} settingOf
 */
function sortValues(statements, settingOf) {
  const all = everyStatement(statements);
  const data = new Set(all.flatMap(({ words, block }) => (holdsData(words[0]) && block) || []));
  const pairs = all.map((statement) => (data.has(statement) ? null : settingOf(statement.words)));
  const byName = Map.groupBy(
    pairs.filter((pair) => pair !== null),
    ([name]) => name,
  );
  const others = all.flatMap((one, i) => (pairs[i] ? [] : one.words.slice(data.has(one) ? 0 : 1)));
  return {
    settings: Object.fromEntries([...byName].map(([name, own]) => [name, own.map(([, value]) => value).join(', ')])),
    values: [...new Set(others.filter(({ length }) => length >= SHORTEST_SECRET))],
  };
}

/**
 * What the proxy's log could give away of these values: it cannot quote what is not in the copy.
 * @param {string[]} values
 * @param {string} copy
 */
function quotable(values, copy) {
  // The copy writes some characters as escapes, which would cling to the next word.
  const written = new Set([copy, copy.replace(/\\(x..|[trn])/g, ' ')].flatMap((text) => text.match(/\w+/g)));
  return values.flatMap((value) => {
    const parts = value.match(/\w+/g) ?? [];
    const kept = parts.filter((part) => written.has(part));
    return kept.length === parts.length ? value : kept.filter(({ length }) => length >= SHORTEST_SECRET);
  });
}

/**
 * Reads an nginx or HAProxy config as it is deployed.
 * @param {string} path
 * @param {string} [ref] The git commit to read it from.
 */
export function readDeployed(path, ref) {
  if (!existsSync(path)) throw new UsageError(`cannot read ${path}: no such file or folder`);
  const main = join(realpathSync(dirname(path)), basename(path));
  const source = new Source(ref === undefined ? DISK : treeAtCommit(dirname(main), ref), main);
  const file = source.readMain();
  /** @type {keyof typeof DIALECTS} */
  const kind = dialectOf(file.text);
  const dialect = DIALECTS[kind];
  const readNotes = new Notes();
  const statements = dialect.read(file, source, readNotes);
  const { missing, changes: includeChanges } = readNotes.summary();
  const routes = dialect.routes(statements);

  /** @param {import('./statement.js').Listeners} listeners */
  const rewrite = (listeners) => {
    const notes = new Notes();
    return { text: new dialect.Rewriter(source, notes, listeners).rewrite(statements), ...notes.summary() };
  };
  if (routes.length === 0) {
    // What is refused anyway is the better clue.
    rewrite({ plain: null, tls: null });
    const clues = missing.length > 0 ? `; nothing in its folder matches ${missing.join(', ')}` : '';
    throw new UsageError(`${file.name} passes no HTTP request from a port to an application${clues}`);
  }
  return {
    path,
    kind,
    routes,
    /**
     * The copy that is safe to run, as plain data.
     * @param {import('./aim.js').Aim} aim
     */
    copyFor(aim) {
      const { listeners, tlsVersion, group } = chooseListeners(routes, aim);
      const { text, files, servers, changes } = rewrite(listeners);
      const { settings, values } = sortValues(statements, dialect.setting);
      const config = {
        file: kind === 'nginx' ? 'nginx.conf' : 'haproxy.cfg',
        text: asTemplate(text),
        isBuiltIn: false,
        files,
        servers,
        ownWorkers: dialect.workers(statements),
        needsLogSink: text.includes(slot('logSink')),
        described: { sha256: source.hash(), settings: { "the load's route": group, ...settings }, missing },
        secrets: [...quotable(values, text), ...Object.values(files)],
      };
      /** @type {'also' | 'only' | 'never'} */
      const tls = listeners.tls === null ? 'never' : listeners.plain === null ? 'only' : 'also';
      return { config, tls, tlsVersion, changes: [...includeChanges, ...changes] };
    },
  };
}

/** @typedef {ReturnType<typeof readDeployed>} DeployedConfig */
