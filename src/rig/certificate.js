/** @typedef {{ cert: string, key: string, version: '1.2' | '1.3', cipher: string, cipherIana: string }} Tls */

/** Go's TLS 1.3 cannot be told a cipher and prefers this one, so all proxies get it. */
const TLS13_CIPHER = 'TLS_AES_128_GCM_SHA256';

/**
 * A new self-signed certificate, with the one version and cipher that every proxy uses.
 * @param {{ key: 'rsa' | 'ecdsa', version: Tls['version'] }} choice
 * @returns {Promise<Tls>}
 */
export async function makeTls({ key, version }) {
  const { generate } = await import('selfsigned');
  const pems = await generate([{ name: 'commonName', value: 'localhost' }], {
    algorithm: 'sha256',
    ...(key === 'rsa' ? { keyType: 'rsa', keySize: 2048 } : { keyType: 'ec', curve: 'P-256' }),
  });
  const signature = key.toUpperCase();
  return {
    cert: `${pems.cert}\n`,
    key: `${pems.private}\n`,
    version,
    cipher: version === '1.3' ? TLS13_CIPHER : `ECDHE-${signature}-AES256-GCM-SHA384`,
    cipherIana: version === '1.3' ? TLS13_CIPHER : `TLS_ECDHE_${signature}_WITH_AES_256_GCM_SHA384`,
  };
}

/**
 * Holds a Node client or server to that version and cipher.
 * @param {Tls} tls
 * @returns {import('node:tls').SecureContextOptions}
 */
export const pinnedTls = ({ version, cipher }) => ({
  minVersion: `TLSv${version}`,
  maxVersion: `TLSv${version}`,
  ciphers: cipher,
});
