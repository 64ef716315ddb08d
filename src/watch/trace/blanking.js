import { looksLikeToken } from '../../base/redact.js';
import { capturableIn, redactFor, secretsInScript, withoutKeys } from '../../plan/secrets.js';
import { asText } from '../../users/steps/patterns.js';

/** @import { LoadPlan } from '../../plan/load-plan.js' */

const SECRET_NAME =
  'passw(?:or)?d|passcode|passphrase|pwd|secret|token|auth(?!or\\b)|session|cookie|credential|key|jwt|\\bsid\\b';
/** A name like those, and its value: as JSON has it, a query, or a STOMP header. */
const NAMED_SECRET = new RegExp(
  `(?:${SECRET_NAME})[\\w-]{0,32}\\\\?["']?\\s*[:=]\\s*(\\\\?"[^"]*|(?!true|false|null)(?:Bearer |Basic )?[^\\s,&;{}[\\]]+)`,
  'gi',
);
const SECRET_HEADER = new RegExp(SECRET_NAME, 'i');
/** They look like keys, and are none. */
const PUBLIC_HEADER = /^(sec-websocket-(key|accept|version)|upgrade|connection|date)$/i;
/** The filter goes by words, and would leave the short pieces of a long key. */
const LONG_RUN = /[\w-]{20,}/g;
const MOST_LEARNED = 200;

/**
 * A report blanks every word that a user typed into a message. A trace would say nothing without them, so it spares
 * those of the timed messages. Logins, which belong in a setup, stay blanked.
 * @param {LoadPlan} plan
 * @returns {LoadPlan}
 */
function sparingTimedMessages(plan) {
  const { message, script } = plan;
  const timed = script && { ...script, roles: script.roles.map((role) => ({ ...role, setup: [] })) };
  const texts = [message && 'text' in message && message.text, timed?.roles[0].loop[0]?.argument];
  const spared = [
    ...texts.filter((text) => typeof text === 'string').map(withoutKeys),
    ...(timed ? secretsInScript(timed) : []),
  ];
  const secrets = [...plan.secrets];
  // One for one, since a login may have the very same text.
  for (const text of spared) if (secrets.includes(text)) secrets.splice(secrets.lastIndexOf(text), 1);
  return { ...plan, secrets };
}

/** Takes the credentials out of a conversation. */
export class Blanking {
  /** @type {Set<string>} Values that went by a telling name or are a user's own, and may come back to any user. */
  #learned = new Set();
  #plan;

  /** @param {LoadPlan} plan */
  constructor(plan) {
    this.#plan = sparingTimedMessages(plan);
  }

  /**
   * @param {string} text
   * @param {Record<string, unknown>} data Its user's, with what it has captured.
   */
  text(text, { id: _id, ...own }) {
    const named = Array.from(text.matchAll(NAMED_SECRET), ([, value]) => value);
    const values = [...named, ...Object.values(own).map(asText), ...capturableIn(text, this.#plan.script)];
    for (const value of values) if (this.#learned.size < MOST_LEARNED) this.#learned.add(value);
    const whole = text.replace(LONG_RUN, (run) => (looksLikeToken(run) ? '*' : run));
    return redactFor(whole, this.#plan, [...values, ...this.#learned]);
  }

  /** @param {string} line Of an HTTP head. */
  headLine(line) {
    const [, name, value] = /^([\w-]+): ?(.*)$/s.exec(line) ?? [];
    if (!name) {
      const [, version = '', rest, ending = ''] = /^(HTTP\/1\.[01] \d{3})?(.*?)( HTTP\/1\.1)?$/s.exec(line) ?? [];
      return version + this.text(rest, {}) + ending;
    }
    if (PUBLIC_HEADER.test(name)) return line;
    return `${name}: ${SECRET_HEADER.test(name) && !/^www-/i.test(name) ? '*' : this.text(value, {})}`;
  }
}
