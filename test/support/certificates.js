import { join } from 'node:path';
import { generate } from 'selfsigned';
import { folderWith } from './wsbattle.js';

const COMMON = { keyType: 'ec', algorithm: 'sha256' };

/** A private CA, with a certificate for localhost and `inside.test` and one for a client, also as files. */
export async function privateCa(t) {
  const root = await generate([{ name: 'commonName', value: 'Test CA' }], {
    ...COMMON,
    extensions: [
      { name: 'basicConstraints', cA: true },
      { name: 'keyUsage', keyCertSign: true },
    ],
  });
  const issue = async (name) => {
    const pems = await generate([{ name: 'commonName', value: name }], {
      ...COMMON,
      ca: { key: root.private, cert: root.cert },
      extensions: [
        {
          name: 'subjectAltName',
          altNames: [
            { type: 2, value: name },
            { type: 2, value: 'inside.test' },
          ],
        },
      ],
    });
    return { cert: `${pems.cert}\n`, key: `${pems.private}\n` };
  };
  const [server, client] = [await issue('localhost'), await issue('client')];
  const files = { ca: root.cert, cert: server.cert, key: server.key, clientCert: client.cert, clientKey: client.key };
  const folder = folderWith(t, files);
  return {
    ca: root.cert,
    server,
    paths: Object.fromEntries(Object.keys(files).map((name) => [name, join(folder, name)])),
  };
}
