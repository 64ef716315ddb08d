/**
 * Key exchange groups, the most used first. OpenSSL's own order differs between systems, and P-384 first
 * would triple the cost of a handshake at both ends.
 */
export const KEY_EXCHANGE_GROUPS = 'X25519:prime256v1:secp384r1:secp521r1';

/** What a client's handshake agreed on; nothing for a plain socket. @param {import('node:net').Socket & Partial<Pick<import('node:tls').TLSSocket, 'getProtocol' | 'getCipher' | 'getEphemeralKeyInfo'>>} socket */
export const negotiatedTls = (socket) => ({
  tlsVersion: socket.getProtocol?.() ?? undefined,
  cipher: socket.getCipher?.()?.name,
  keyExchange: /** @type {{ name?: string } | null | undefined} */ (socket.getEphemeralKeyInfo?.())?.name,
});

/** @param {{ tlsVersion?: string, cipher?: string, keyExchange?: string }} negotiated */
export const describeTls = ({ tlsVersion, cipher, keyExchange }) =>
  [tlsVersion, cipher, keyExchange].filter(Boolean).join(' ');
