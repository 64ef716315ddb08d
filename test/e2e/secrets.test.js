import assert from 'node:assert/strict';
import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { editedNginx, scenarioFile } from '../support/battles.js';
import { rawServer, wsServer } from '../support/servers.js';
import { folderWith, needs, wsbattle } from '../support/wsbattle.js';

const OUTPUTS = ['json', 'csv', 'html', 'md', 'xml'].map((type) => `out.${type}`);

/**
 * Insists that no secret is printed or saved, and returns the result. Every secret here starts with "hush" and looks
 * like a word, so that it is blanked for being known and not for its looks.
 */
async function keepsQuiet(t, expectedCode, pieces, files) {
  const cwd = folderWith(t, files);
  const { code, stdout, stderr } = await wsbattle(
    ...pieces,
    OUTPUTS.flatMap((name) => ['-o', name]),
    { cwd },
  );
  assert.equal(code, expectedCode, stdout + stderr);
  const saved = OUTPUTS.map((name) => readFileSync(join(cwd, name), 'utf8'));
  // Histograms are in base64, which may spell anything.
  for (const text of [stdout, stderr, ...saved]) assert.equal(/.{0,60}hush[a-z]{3}.{0,20}/.exec(text)?.[0], undefined);
  return JSON.parse(saved[0]);
}

const FILES = {
  'users.csv': 'pin\nhushcell\n',
  'order.json': '{"key":"hushfile"}',
  'make.cjs': 'exports.utf8 = () => JSON.stringify({ key: ["hush", "made"].join("") });',
};
for (const flags of [
  '--message {"key":"hushtyped"}',
  '--message @order.json',
  '--first-message login:{{pin}} --data users.csv',
  '-G make.cjs',
]) {
  test(`a Close that quotes the message of ${flags} is shown without it`, async (t) => {
    const { url } = await wsServer(t, { onMessage: (socket, data) => socket.close(1008, `cannot read ${data}`) });
    const { trials } = await keepsQuiet(t, 1, ['-A 1', flags, url], FILES);
    assert.match(trials[0].errorDetails['closed-1008'], /cannot read .*\*/);
  });
}

test('an error reply that quotes a generated payload is shown without it', async (t) => {
  const { url } = await wsServer(t, {
    onMessage: (socket, data) => socket.send(JSON.stringify({ error: `unknown ${JSON.parse(data).key}` })),
  });
  assert.match(
    JSON.stringify((await keepsQuiet(t, 1, ['-A 1 -G make.cjs', url], FILES)).trials[0].errorDetails),
    /unknown \*/,
  );
});

test('a redirect that quotes the URL is shown without its credentials, token and query', async (t) => {
  const url = await rawServer(t, (socket, request) =>
    socket.end(`HTTP/1.1 302 Found\r\nLocation: /login?next=${request.split(' ')[1]}\r\n\r\n`),
  );
  const typed = `${url.replace('//', '//ann:hushpass@')}/feed/hushabc0123456789?key=hushquery&hushbare`;
  assert.match((await keepsQuiet(t, 1, ['-A 1', typed])).trials[0].errorDetails['http-302'], /login/);
});

test("a dying proxy's log is shown without the headers, cells and variables that it quotes", async (t) => {
  const blabbing = `require('net').createServer((socket) => socket.on('error', () => {}).on('data', (head) => {
    console.error('giving up on', JSON.stringify(String(head).match(/^X-.*/gm)), process.env.KEY);
    process.exit(1);
  })).listen(process.argv[2], '127.0.0.1');`;
  const scenario = {
    amount: 1,
    data: 'users.csv',
    header: ['X-Key: hushheader', 'X-Pin: {{pin}}'],
    proxies: [{ name: 'p', command: 'node {{home}}/p.cjs {{port}}', env: { KEY: 'hushenv' } }],
  };
  const { trials } = await keepsQuiet(t, 3, ['battle s.yaml'], {
    ...FILES,
    'p.cjs': blabbing,
    's.yaml': JSON.stringify(scenario),
  });
  assert.match(trials[0].findings[0].message, /giving up on.*X-Key: \*.*X-Pin: \*/);
});

test("of a user's own config, only the hash is saved", needs('nginx'), async (t) => {
  const mine = editedNginx(t, 'mine', 'access_log off;', 'access_log off; add_header X-Key hushconfig;');
  const { configs } = await keepsQuiet(t, 0, [['battle', scenarioFile(t, { amount: 1, proxies: [mine] })]]);
  assert.deepEqual(
    [configs[0].text, configs[0].sha256],
    [null, createHash('sha256').update(readFileSync(mine.template)).digest('hex')],
  );
});
