const OPENING_BRACE = 0x7b;
const SPACE = 0x20;
const MOST_BRACKETS = 500_000;

/**
 * JSON that is all objects and lists takes fifty times its size once it is parsed, and seconds to parse.
 * @param {string} text
 */
export function checkBrackets(text) {
  if (text.length <= MOST_BRACKETS) return;
  let count = 0;
  for (const bracket of '[{')
    for (let at = text.indexOf(bracket); at !== -1; at = text.indexOf(bracket, at + 1))
      if (++count > MOST_BRACKETS) throw new Error('it has more objects and lists than the limit of 500,000');
}

/**
 * A message as a JSON object, if it is one and may have an `id` or an `error`. Most messages are spared the parse.
 * @param {Buffer} payload
 * @returns {{ id?: unknown, error?: unknown } | undefined}
 */
export function parseEnvelope(payload) {
  if (payload[0] !== OPENING_BRACE && !(payload[0] <= SPACE)) return undefined;
  const text = payload.toString();
  if (!text.includes('"id"') && !text.includes('"error"')) return undefined;
  try {
    return JSON.parse(text) ?? undefined;
  } catch {
    return undefined;
  }
}

/**
 * Servers differ on whether an id comes back as a number or as text.
 * @param {ReturnType<typeof parseEnvelope>} envelope
 */
export const idOf = (envelope) =>
  typeof envelope?.id === 'string' || typeof envelope?.id === 'number' ? String(envelope.id) : undefined;

/**
 * An `error` that is null, false or empty reports none.
 * @param {any} message
 */
export function reportsError(message) {
  const error = message?.error;
  return Boolean(error) && !(typeof error === 'object' && Object.keys(error).length === 0);
}

/** @param {string} text */
const squeezed = (text) => text.replace(/\s+/g, '');

/**
 * Whether a message reports an error that was not asked for. A pattern asks for it by matching any of the error.
 * @param {Buffer} payload
 * @param {ReturnType<typeof parseEnvelope>} envelope
 * @param {RegExp | null} expect
 */
export function isError(payload, envelope, expect) {
  if (!reportsError(envelope)) return false;
  const { error: _error, ...rest } = envelope ?? {};
  const matched = expect?.exec(payload.toString())?.[0];
  return matched === undefined || squeezed(JSON.stringify(rest)).includes(squeezed(matched));
}
