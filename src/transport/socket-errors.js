/** @import { Failure } from '../base/errors.js' */

/** @type {[RegExp, string, string][]} A system or TLS error code, our stable code, and the likely cause. */
const CAUSES = [
  [/^ECONNREFUSED$/, 'refused', 'nothing listens there; check host and port'],
  [/^(ECONNRESET|EPIPE|ECONNABORTED)$/, 'reset', 'the server reset the connection'],
  [/^(EHOSTUNREACH|ENETUNREACH|ENETDOWN)$/, 'unreachable', 'there is no route to the host'],
  [/^ETIMEDOUT$/, 'tcp-timeout', 'the host does not answer'],
  [/^(ENOTFOUND|EAI_\w+)$/, 'dns', 'the host name does not resolve'],
  [/^(EMFILE|ENFILE)$/, 'local-files', 'this machine ran out of open files'],
  [/^(EADDRNOTAVAIL|EADDRINUSE)$/, 'local-ports', 'this machine ran out of ports, or lacks the source address'],
  [/^(ENOBUFS|ENOMEM)$/, 'local-memory', 'this machine ran out of socket memory'],
  [/WRONG_VERSION_NUMBER|PACKET_LENGTH_TOO_LONG/, 'tls-not-spoken', 'the server does not speak TLS; use ws://'],
  [
    /CERTIFICATE_REQUIRED|BAD_CERTIFICATE|UNKNOWN_CA/,
    'tls-client-certificate',
    'the server wants a client certificate that it trusts; give --cert and --key',
  ],
  [
    /ALTNAME_INVALID/,
    'tls-wrong-name',
    'the certificate is for another name; set --servername, or skip the check with -k',
  ],
  [/CERT_HAS_EXPIRED|CERT_NOT_YET_VALID/, 'tls-expired', 'the certificate is out of date; -k skips the check'],
  [
    /SELF_SIGNED|^UNABLE_TO_|^CERT_/,
    'tls-untrusted',
    'the certificate is not trusted; name its issuer with --ca, or skip the check with -k',
  ],
];

/**
 * @param {NodeJS.ErrnoException & { reason?: string }} error
 * @returns {Failure}
 */
export function classifySocketError(error) {
  const systemCode = error.code ?? '';
  // OpenSSL names its reason in the message alone when the error surfaces on a write.
  const clue = systemCode === 'EPROTO' ? error.message.toUpperCase().replaceAll(' ', '_') : systemCode;
  const [, code, detail] = CAUSES.find(([pattern]) => pattern.test(clue)) ?? [];
  if (code && detail) return { code, detail };
  return {
    code: /SSL|TLS|EPROTO/.test(systemCode) ? 'tls-error' : 'socket-error',
    detail: error.reason ?? error.message,
  };
}
