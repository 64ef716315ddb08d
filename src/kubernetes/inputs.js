import { basename } from 'node:path';
import { readBytes } from '../base/files.js';
import { LOAD_FLAGS } from '../plan/load-flags.js';
import { publicUrl } from '../plan/url.js';

/**
 * @typedef {object} Input A file or value that the pods get from a ConfigMap or a Secret.
 * @property {string} key
 * @property {Buffer} content
 * @property {boolean} isSecret
 * @property {string | null} path Where it is here; null for a value, which becomes an environment variable.
 * @property {string} hint What to put in place of a value.
 */

export const FILES_FOLDER = '/wsbattle/files';
export const SECRETS_FOLDER = '/wsbattle/secrets';
/** What a ConfigMap or a Secret can hold. */
export const MAX_INPUT_BYTES = 1e6;

/** @param {string} key */
export const variableOf = (key) => `WSBATTLE_${key.toUpperCase().replaceAll('-', '_')}`;

/** Kubernetes expands $(NAME) in arguments. @param {string} text */
export const literalArgument = (text) => text.replaceAll('$', '$$$$');

/**
 * Turns load flags into a pod's arguments, with files and secrets replaced by references to them.
 * @param {import('../plan/settings.js').Settings} settings
 * @param {string[]} urls
 */
export function podArguments(settings, urls) {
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
    [values].flat().map((value, i) => {
      const { kind, repeatable, isSecret = false } = LOAD_FLAGS[name];
      const key = repeatable ? `${name}-${i}` : name;
      if (kind === 'switch') return `--${name}`;
      if (kind === 'file') return `--${name}=${mountedFile(key, value, isSecret)}`;
      if (kind === 'payload' && /^@[^@]/.test(value)) return `--${name}=@${mountedFile(key, value.slice(1), isSecret)}`;
      if (isSecret)
        return `--${name}=${secretValue(key, value, name === 'header' ? `${value.split(':')[0]}: VALUE` : name.toUpperCase())}`;
      return `--${name}=${literalArgument(String(value))}${kind === 'time' ? 'ms' : ''}`;
    }),
  );
  const targets = urls.map((url, i) =>
    publicUrl(url) === url ? literalArgument(url) : secretValue(`url-${i}`, url, 'URL'),
  );
  return { flags, targets, inputs };
}
