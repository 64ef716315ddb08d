import { UsageError } from '../base/errors.js';

/** @import { Settings } from './settings.js' */
/** @typedef {{ settings: Settings, hasTls: boolean, verifies: boolean }} Use How a load is run. */

/** @param {Use} use */
const sendsNothing = ({ settings }) => settings.messages === 0 && '-M 0 sends no timed message';
/** @param {Use} use */
const hearsNothing = (use) => !use.settings['first-message']?.length && sendsNothing(use);
/** @param {Use} use */
const hasNoTls = ({ hasTls }) => !hasTls && 'nothing is reached over TLS';

/** @type {Record<string, (use: Use) => string | false>} Why a flag would have no effect, where it would not. */
const IDLE_WHEN = {
  publishers: sendsNothing,
  buffer: sendsNothing,
  message: sendsNothing,
  generator: sendsNothing,
  pipeline: (use) => use.settings.pipeline > 1 && sendsNothing(use),
  binary: hearsNothing,
  expect: hearsNothing,
  reply: (use) => use.settings.reply !== 'none' && hearsNothing(use),
  ca: (use) => hasNoTls(use) || (!use.verifies && 'no certificate is verified'),
  cert: hasNoTls,
  key: hasNoTls,
  servername: hasNoTls,
  insecure: hasNoTls,
  'tls-key': hasNoTls,
  'tls-version': hasNoTls,
};

/**
 * Refuses a flag that none of the loads would heed: whoever typed it believes in a test that is not being run.
 * @param {Settings} flags
 * @param {Use[]} uses
 */
export function refuseIdleFlags(flags, uses) {
  for (const [name, isIdle] of Object.entries(IDLE_WHEN)) {
    if (flags[name] !== undefined && flags[name] !== false && uses.every(isIdle))
      throw new UsageError(`--${name} would have no effect: ${isIdle(uses[0])}`);
  }
}
