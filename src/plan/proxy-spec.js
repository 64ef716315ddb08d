import { existsSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import shellQuote from 'shell-quote';
import { readText } from '../base/files.js';
import { didYouMean } from '../base/nearest.js';
import { CONFIGS_FOLDER, SCENARIOS_FOLDER } from '../base/package.js';
import { readDeployed } from '../deployed/deployed-config.js';
import { builtInProxies } from './built-ins.js';
import { manifestSchema } from './scenario-schema.js';
import { checkUrl } from './url.js';
import { readYaml } from './yaml-file.js';

/** @import { Manifest, ProxyEntry } from './scenario-schema.js' */

/**
 * @typedef {object} ConfigTemplate
 * @property {string} file
 * @property {string} text
 * @property {boolean} isBuiltIn
 * @property {string} [home] Its own folder, where a user has laid it over a proxy that is defined elsewhere.
 * @property {Record<string, string>} [files] What a deployed config reads, by name in the trial's folder.
 * @property {{ sha256: string, settings: Record<string, string>, missing: string[] }} [described] For the result.
 * @property {Record<string, { index: number, count: number }>} [servers] Each is the name of a list of backends.
 * @property {number} [ownWorkers] The processes or threads that a deployed config asks for.
 * @property {boolean} [needsLogSink]
 * @property {string[]} [secrets] Its other values, which the program's log may quote.
 */

/**
 * @typedef {object} Program One program of a proxy, as plain data. Its texts are Mustache templates.
 * @property {string[]} command
 * @property {ConfigTemplate | null} config
 * @property {Record<string, string | number | boolean>} env
 * @property {string[]} reload A signal, a command, `restart`, or nothing where that is not known.
 * @property {string[]} versionArgs
 * @property {{ apt?: string, brew?: string, other?: string }} install
 * @property {'processes' | 'threads'} scale
 * @property {number} filesEach Open files, for each connection.
 * @property {Manifest['vars-before']} varsBefore
 * @property {string} home The folder that defines it: a built-in's name, or a path.
 */

/**
 * @typedef {object} ProxySpec One contestant. With neither programs nor a URL it is the backend alone.
 * @property {string} name
 * @property {Program[]} programs Each forwards to the next, and the last to the backend.
 * @property {'also' | 'only' | 'never'} tls
 * @property {boolean} serves
 * @property {Record<string, string | number | boolean>} vars
 * @property {string | null} url
 * @property {number | null} pid
 * @property {import('../deployed/deployed-config.js').DeployedConfig} [deployed] Until the plan has made its copy.
 * @property {import('../deployed/statement.js').Change[]} [changes] How that copy differs from it.
 */

const MAX_TEMPLATE_BYTES = 1e6;
const LONGEST_CHAIN = 4;

/** @param {Manifest['command']} typed */
export function splitWords(typed = []) {
  if (typeof typed !== 'string') return typed.map(String);
  return shellQuote
    .parse(typed, (name) => `$${name}`)
    .map((word) => {
      if (typeof word === 'string') return word;
      if ('pattern' in word) return word.pattern;
      throw new Error('a command is not run by a shell; for one, write [sh, -c, "..."]');
    });
}

/** @param {string} program @param {string} folder */
const locate = (program, folder) =>
  program.includes('/') && !program.includes('{{') ? resolve(folder, program) : program;

/**
 * Ties a manifest's relative paths to its folder.
 * @param {Manifest} manifest
 * @param {string} folder
 * @param {string} home
 */
function anchor({ command, template, ...rest }, folder, home) {
  const [program, ...args] = splitWords(command);
  // The name that it is written under keeps the extension, by which some programs pick a parser.
  const config = template && {
    file: basename(template).replace(/\.mustache$/, ''),
    text: readText(resolve(folder, template), MAX_TEMPLATE_BYTES),
    isBuiltIn: [CONFIGS_FOLDER, SCENARIOS_FOLDER].some((ours) => resolve(folder, template).startsWith(ours)),
    ...(!program && { home: dirname(resolve(folder, template)) }),
  };
  return { ...rest, ...(program && { command: [locate(program, folder), ...args], home }), ...(config && { config }) };
}

/** @param {string} use @param {string} folder */
function readManifest(use, folder) {
  const isBuiltIn = builtInProxies().includes(use);
  const path = join(isBuiltIn ? join(CONFIGS_FOLDER, use) : resolve(folder, use), 'proxy.yaml');
  if (!existsSync(path))
    throw new Error(
      `"${use}" is no built-in proxy and no folder with a proxy.yaml${didYouMean(use, builtInProxies())}`,
    );
  const file = readYaml(path, manifestSchema);
  return anchor(file.data, file.folder, isBuiltIn ? use : file.folder);
}

/**
 * @param {string | ProxyEntry} entry
 * @param {string} folder What its relative paths start from.
 * @param {number} [depth]
 * @returns {ProxySpec}
 */
export function planProxy(entry, folder, depth = 1) {
  if (depth > LONGEST_CHAIN) throw new Error(`a chain may have ${LONGEST_CHAIN} programs at most`);
  const {
    name: givenName,
    use: givenUse,
    binary,
    url,
    pid,
    config: deployedPath,
    ...own
  } = typeof entry === 'string' ? /** @type {ProxyEntry} */ ({ use: entry }) : entry;
  const name = String(givenName ?? basename(givenUse ?? deployedPath ?? ''));
  const rival = Object.keys({ ...own, ...(givenUse && { use: true }), ...(url && { url }) }).find(
    (key) => !['vars', 'env'].includes(key),
  );
  if (deployedPath && rival) throw new Error(`${name} has a config as it is deployed, so it takes no ${rival}`);
  const deployed = deployedPath ? readDeployed(resolve(folder, deployedPath)) : undefined;
  const use = deployed?.kind ?? givenUse ?? (own.command || url ? undefined : name);
  if (!name) throw new Error('a proxy needs a name');
  if (url && (use || own.command))
    throw new Error(`${name} has a url, so it is running already and takes no use or command`);
  if (pid && !url) throw new Error(`${name} has a pid but no url`);

  const base = use ? readManifest(use, folder) : anchor({}, folder, folder);
  const manifest = { ...base, ...anchor(own, folder, resolve(folder)) };
  const { command, config = null, install = {}, scale = 'processes', home = '', behind } = manifest;
  if (!command && (config || binary)) throw new Error(`${name} has no command to use its template or binary`);
  /** @type {Program[]} */
  const programs = command
    ? [
        {
          command: binary ? [locate(binary, folder), ...command.slice(1)] : command,
          config,
          env: { ...base.env, ...own.env },
          install: binary ? {} : install,
          scale,
          filesEach: manifest['files-each'] ?? 2,
          varsBefore: manifest['vars-before'],
          home,
          reload: splitWords(manifest.reload),
          versionArgs: splitWords(manifest.version),
        },
      ]
    : [];
  const next = behind ? planProxy(behind, folder, depth + 1) : null;
  const checkedUrl = url ? checkUrl(url) : null;
  return {
    name,
    programs: [...programs, ...(next?.programs ?? [])],
    tls: checkedUrl ? (checkedUrl.startsWith('wss:') ? 'only' : 'never') : (manifest.tls ?? 'also'),
    serves: manifest.serves ?? false,
    vars: { ...next?.vars, ...base.vars, ...own.vars },
    url: checkedUrl,
    pid: pid ?? null,
    ...(deployed && { deployed }),
  };
}
