import { basename, isAbsolute } from 'node:path';
import { readBytes } from '../base/files.js';
import { LOAD_FLAGS } from '../plan/load-flags.js';
import { variableIn } from '../plan/load-plan.js';
import { publicUrl } from '../plan/url.js';

/**
 * @typedef {object} Input A file or value that the pods get from a ConfigMap or a Secret.
 * @property {string} key
 * @property {Buffer} content
 * @property {boolean} isSecret
 * @property {string | null} path Where it is here; null for a value, which becomes an environment variable.
 * @property {string} [variable] Its name in the environment, where a test file has chosen one.
 * @property {boolean} [isMade] A file that exists nowhere here.
 * @property {string} hint What to put in place of a value.
 */

export const FILES_FOLDER = '/wsbattle/files';
export const SECRETS_FOLDER = '/wsbattle/secrets';
const USERS_FILE = 'users.json';
/** What a ConfigMap or a Secret can hold. */
export const MAX_INPUT_BYTES = 1e6;

/** @param {string} key */
export const variableOf = (key) => `WSBATTLE_${key.toUpperCase().replaceAll('-', '_')}`;

/** Kubernetes expands $(NAME) in arguments. @param {string} text */
export const literalArgument = (text) => text.replaceAll('$', '$$$$');

/**
 * Turns load flags into a pod's arguments, with files and secrets replaced by references to them.
 * @param {import('../plan/settings.js').Settings} settings
 * @param {Pick<import('../plan/load-plan.js').LoadPlan, 'urls' | 'env'>} load
 */
export function podArguments({ users, ...settings }, { urls, env }) {
  /** @type {Input[]} */
  const inputs = [];

  /** @param {string} key @param {string} value @param {string} hint */
  function secretValue(key, value, hint) {
    inputs.push({ key, content: Buffer.from(value), isSecret: true, path: null, hint });
    return `$(${variableOf(key)})`;
  }

  /** @param {string} name @param {string} path @param {boolean} isSecret */
  function mountedFile(name, path, isSecret) {
    const key = `${name}-${basename(path).replace(/[^\w.-]/g, '_')}`;
    inputs.push({ key, content: readBytes(path, MAX_INPUT_BYTES), isSecret, path, hint: '' });
    return `${isSecret ? SECRETS_FOLDER : FILES_FOLDER}/${key}`;
  }

  const flags = Object.entries(settings).flatMap(([name, values]) =>
    [values].flat().flatMap((value, i) => {
      const { kind, repeatable, isSecret = false } = LOAD_FLAGS[name];
      const key = repeatable ? `${name}-${i}` : name;
      if (kind === 'switch') return value ? `--${name}` : [];
      if (kind === 'file' || (kind === 'protocol' && isAbsolute(value)))
        return `--${name}=${mountedFile(key, value, isSecret)}`;
      if (kind === 'payload' && /^@[^@]/.test(value)) return `--${name}=@${mountedFile(key, value.slice(1), isSecret)}`;
      if (isSecret)
        return `--${name}=${secretValue(key, value, name === 'header' ? `${value.split(':')[0]}: VALUE` : name.toUpperCase())}`;
      return `--${name}=${literalArgument(String(value))}${kind === 'time' ? 'ms' : ''}`;
    }),
  );
  const targets = urls.map((url, i) =>
    publicUrl(url) === url ? literalArgument(url) : secretValue(`url-${i}`, url, 'URL'),
  );
  for (const [name, value] of Object.entries(env))
    inputs.push({
      key: name,
      variable: variableIn(name),
      content: Buffer.from(value),
      isSecret: true,
      path: null,
      hint: 'VALUE',
    });
  if (!users) return { flags, targets, inputs };
  // The pods get the users alone, with their modules beside them. All else is in the flags.
  const ownUsers = users.map(
    (/** @type {import('../plan/script.js').UserEntry} */ { typed, modulePath }, /** @type {number} */ i) => ({
      ...typed,
      ...(modulePath && { module: basename(mountedFile(`module-${i}`, modulePath, true)) }),
    }),
  );
  const content = Buffer.from(JSON.stringify({ users: ownUsers }));
  inputs.push({ key: USERS_FILE, content, isSecret: true, path: USERS_FILE, isMade: true, hint: '' });
  return { flags, targets: [`${SECRETS_FOLDER}/${USERS_FILE}`, ...targets], inputs };
}
