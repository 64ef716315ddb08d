import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import Ajv from 'ajv';
import { parse as parseCsv } from 'csv-parse/sync';
import hdr from 'hdr-histogram-js';
import { create as parseXml } from 'xmlbuilder2';
import { FORMATS } from '../../src/report/formats.js';
import { fakeBattle } from '../support/results.js';
import { SCHEMAS } from '../support/schemas.js';
import { wsServer } from '../support/servers.js';
import { folderWith, ROOT, refused, wsbattle } from '../support/wsbattle.js';

const EXTENSIONS = Object.keys(FORMATS);
const outputs = (name) => EXTENSIONS.flatMap((extension) => ['-o', `${name}.${extension}`]);
const readAll = (folder, name) =>
  Object.fromEntries(
    EXTENSIONS.map((extension) => [extension, readFileSync(join(folder, `${name}.${extension}`), 'utf8')]),
  );
const elements = (xml, name) => [...parseXml(xml).root().node.getElementsByTagName(name)];

test('every format is written, holds the figures, and comes out the same from the saved result', async (t) => {
  const cwd = folderWith(t);
  const run = await wsbattle(
    '-A 5 -M 4 --threshold rtt.max<1us --threshold rtt.min<1h',
    outputs(`l'été "1"`),
    (await wsServer(t)).url,
    { cwd },
  );
  assert.equal(run.code, 1);
  const files = readAll(cwd, `l'été "1"`);
  const result = JSON.parse(files.json);
  assert.ok(new Ajv().validate(SCHEMAS[1].json, result));
  const [row] = parseCsv(files.csv, { columns: true });
  assert.deepEqual([row['messages.answered'], Number(row['rtt.p99 (ms)'])], ['20', result.trials[0].rtt.p99Ms]);
  assert.deepEqual(
    ['testcase', 'failure'].map((name) => elements(files.xml, name).length),
    [3, 1],
  );
  assert.match(files.md, /^\| p99\.9 +\| +[\d.]+ \|/m);
  const log = new hdr.HistogramLogReader(files.hlog);
  const counts = {};
  for (let interval = log.nextIntervalHistogram(); interval; interval = log.nextIntervalHistogram()) {
    const name = interval.tag.split('/').at(-1);
    counts[name] = (counts[name] ?? 0) + interval.totalCount;
  }
  assert.deepEqual(counts, { handshake: 5, rtt: 20 });

  const again = await wsbattle('report', [`l'été "1".json`], outputs('again'), { cwd });
  // Reading a result may put its keys in another order.
  const parsed = (texts) => ({ ...texts, json: JSON.parse(texts.json) });
  assert.deepEqual([again.code, again.stdout, parsed(readAll(cwd, 'again'))], [0, run.stdout, parsed(files)]);
  assert.equal((await wsbattle('report again.json --threshold rtt.p50<1h', { cwd })).code, 1);
});

test('no secret is in any result or report, even where the server repeats it', async (t) => {
  const secrets = ['hunter2', 'qu3ryvalue', 'c00kievalue', 'l0gintext', 'c3llvalue'];
  const { url } = await wsServer(t, { onMessage: (socket) => socket.close(4000, `refused ${secrets.join(' ')}`) });
  const cwd = folderWith(t, { 'd.csv': 'token\nc3llvalue\n' });
  const { stdout, stderr } = await wsbattle(
    '-A 1 --data d.csv --first-message {"key":"l0gintext"}',
    ['-H', 'Cookie: id=c00kievalue', '-H', 'X-Token: {{token}}'],
    outputs('r'),
    `${url.replace('//', '//ann:hunter2@')}/chat?key=qu3ryvalue`,
    { cwd },
  );
  assert.match(stdout, /\/chat\?key=\*/);
  assert.match(stdout, /refused \* \*/);
  for (const text of [stdout, stderr, ...Object.values(readAll(cwd, 'r'))])
    for (const secret of secrets) assert.ok(!text.includes(secret), secret);
});

test('a result file is read as editors and PowerShell save it, and a damaged one is refused', async (t) => {
  const json = JSON.stringify(fakeBattle({ a: () => ({}) }), null, 2);
  const cwd = folderWith(t, {
    'clean.json': json,
    'cut.json': json.slice(0, 500),
    'other.json': '{"name":"x"}',
    'new.json': '{"format":99}',
  });
  writeFileSync(join(cwd, 'wide.json'), `\ufeff${json.replaceAll('\n', '\r\n')}`, 'utf16le');
  assert.equal(
    (await wsbattle('report wide.json', { cwd })).stdout,
    (await wsbattle('report clean.json', { cwd })).stdout,
  );
  await refused(/cut\.json: .*JSON/, 'report cut.json', { cwd });
  await refused(/not a wsbattle result/, 'report other.json', { cwd });
  await refused(/newer wsbattle/, 'report new.json', { cwd });
});

test('compare exits 1 for a regression only', async (t) => {
  const save = (cpuMs) => JSON.stringify(fakeBattle({ a: (repeat) => ({ cpuMs: cpuMs + repeat }) }));
  const cwd = folderWith(t, { 'base.json': save(600), 'new.json': save(780) });
  const worse = await wsbattle('compare base.json new.json --tolerance 10% -o c.md', { cwd });
  assert.equal(worse.code, 1);
  assert.match(worse.stdout, /CPU per message .*\+29\.9% .* worse/);
  assert.match(readFileSync(join(cwd, 'c.md'), 'utf8'), /Regression/);
  assert.equal((await wsbattle('compare base.json new.json --tolerance 50%', { cwd })).code, 0);
  assert.equal((await wsbattle('compare new.json base.json', { cwd })).code, 0);
});

test('a result in format 1 opens whole', async () => {
  const path = join(ROOT, 'test/fixtures/format-1.json');
  const { code, result } = await wsbattle('report --json', [path]);
  const { format: _, ...saved } = JSON.parse(readFileSync(path, 'utf8'));
  const keptOf = (now, before) =>
    before && typeof before === 'object'
      ? Object.assign(
          Array.isArray(before) ? [] : {},
          ...Object.keys(before).map((key) => ({ [key]: keptOf(now?.[key], before[key]) })),
        )
      : now;
  assert.deepEqual([code, keptOf(result, saved), result.plan.paired], [0, saved, false]);
  assert.match((await wsbattle('report', [path])).stdout, /^nginx +20 /m);
});
