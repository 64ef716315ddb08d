/**
 * Key exchange groups, the most used first. OpenSSL's own order differs between systems, and P-384 first
 * would triple the cost of a handshake at both ends.
 */
export const KEY_EXCHANGE_GROUPS = 'X25519:prime256v1:secp384r1:secp521r1';

/** @param {import('node:crypto').KeyObject | undefined} key */
function describeKey(key) {
  const { modulusLength, namedCurve } = key?.asymmetricKeyDetails ?? {};
  return key && [key.asymmetricKeyType, modulusLength ?? namedCurve].filter(Boolean).join('-');
}

/**
 * What a client's handshake agreed on; nothing for a plain socket.
 * @param {import('node:net').Socket & Partial<Pick<import('node:tls').TLSSocket, 'getProtocol' | 'getCipher' | 'getEphemeralKeyInfo' | 'getPeerX509Certificate'>>} socket
 */
export const negotiatedTls = (socket) => ({
  tlsVersion: socket.getProtocol?.() ?? undefined,
  cipher: socket.getCipher?.()?.name,
  keyExchange: /** @type {{ name?: string } | null | undefined} */ (socket.getEphemeralKeyInfo?.())?.name,
  key: describeKey(socket.getPeerX509Certificate?.()?.publicKey),
});

/** @param {{ tlsVersion?: string, cipher?: string, keyExchange?: string, key?: string }} negotiated */
export const describeTls = ({ tlsVersion, cipher, keyExchange, key }) =>
  [tlsVersion, cipher, keyExchange, key].filter(Boolean).join(' ');
