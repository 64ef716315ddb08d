import assert from 'node:assert/strict';
import { test } from 'node:test';
import { parse as parseCsv } from 'csv-parse/sync';
import { create as parseXml } from 'xmlbuilder2';
import { describeResult } from '../../../src/report/document.js';
import { FORMATS } from '../../../src/report/formats.js';
import { renderTerminal } from '../../../src/report/terminal.js';
import { fakeBattle, found } from '../../support/results.js';

const EXTENSIONS = Object.keys(FORMATS);
const elements = (xml, name) => [...parseXml(xml).root().node.getElementsByTagName(name)];

test('markup, formulas and terminal escapes stay text in every format', async () => {
  const name = '=SUM(A1)<img src=x>|*b* &amp; \x1b[31m\x9b\n]]>';
  const figures = () => ({
    lost: 1,
    errors: { 'closed-4000': 1 },
    errorDetails: { 'closed-4000': name },
    findings: [{ code: 'more-processes', message: name }],
  });
  const result = fakeBattle(
    { [name]: figures, other: () => ({ cpuMs: 900 }) },
    { title: name, thresholds: ['rtt.p50<1us'] },
  );
  const texts = Object.fromEntries(
    await Promise.all(EXTENSIONS.map(async (extension) => [extension, await FORMATS[extension](result)])),
  );
  texts.terminal = renderTerminal(describeResult(result), false);
  for (const [format, text] of Object.entries(texts))
    assert.ok(!text.includes('\x1b') && !text.includes('\x9b'), format);
  const shown = '=SUM(A1)<img src=x>|*b* &amp; \\u001b[31m\\u009b\\u000a]]>';
  assert.equal(JSON.parse(texts.json).trials[0].target, name);
  assert.equal(parseCsv(texts.csv)[1][0], `'${shown}`);
  assert.equal(elements(texts.xml, 'testsuite').length, 1);
  assert.ok(texts.xml.includes('classname="=SUM(A1)&lt;img src=x>|*b* &amp;amp; \\u001b'));
  assert.ok(!texts.html.includes('<img') && !texts.md.includes('<img'));
  assert.ok(texts.md.includes('&lt;img src=x&gt;\\|\\*b\\* &amp;amp;'));
  assert.ok(
    texts.hlog
      .trim()
      .split('\n')
      .every((line) => /^(#|"Start|Tag=[^,\s]+,[-\d.]+,[\d.]+,[\d.]+,HIST)/.test(line)),
  );
});

test('a finding is in every format', async () => {
  const result = fakeBattle({ a: () => ({ findings: [{ code: 'generator-saturated', message: 'evidence' }] }) });
  for (const extension of EXTENSIONS)
    assert.match(await FORMATS[extension](result), /generator-saturated.*evidence/s, extension);
});

test('the terminal report fits 100 columns, whatever the names and however many the metrics', () => {
  const result = fakeBattle({
    control: () => ({ cpuMs: null }),
    ['long'.repeat(40)]: (repeat) => ({ cpuMs: 100 * repeat }),
  });
  result.plan.points[0].metrics.push(
    'rtt.min',
    'rtt.mean',
    'rtt.p90',
    'rtt.p95',
    'rtt.max',
    'elapsed',
    'messages.rate',
    'proxy.cpu',
  );
  const text = renderTerminal(describeResult(result), false);
  assert.deepEqual(
    text.split('\n').filter((line) => line.length > 100),
    [],
  );
  assert.match(text, /Message/);
});

test('a figure that the rig set is marked in every format, and no other is', async () => {
  const published = [{ metric: 'rtt.p50', where: {}, values: { a: 4, control: 2 } }];
  const battle = (...codes) =>
    fakeBattle(
      { control: () => ({ cpuMs: null }), a: () => ({ rttMs: 0.7, ...found(...codes) }), b: () => ({}) },
      { published },
    );
  const marks = {
    md: /700 µs ‡/,
    html: /700 µs ‡/,
    csv: /true,rtt\.min .*rtt\.p50/,
    xml: /Set by the rig.*rtt\.p50/,
    hlog: /^#a\/1\/rtt: set by the rig/m,
  };
  for (const [format, mark] of Object.entries(marks)) {
    assert.match(await FORMATS[format](battle('backend-saturated')), mark, format);
    assert.doesNotMatch(await FORMATS[format](battle()), mark, format);
  }
  const [marked, plain] = [battle('backend-saturated'), battle()].map((result) =>
    renderTerminal(describeResult(result), false),
  );
  assert.match(plain, /4 ms +2\.00× +700 µs +7\.00×/);
  assert.match(marked, /4 ms +2\.00× +700 µs ‡ +–$/m);
  assert.doesNotMatch(marked, /7\.00×|20 µs ‡/);
});

test('JUnit has the text of a failure in its body too, and an undecided gate is an error', async () => {
  const thresholds = ['rtt.p50<1ms', 'rtt.p50<9.5ms'];
  const xml = await FORMATS.xml(fakeBattle({ a: (round) => ({ rttMs: 7 + round }) }, { thresholds }));
  const [[failure], [error]] = ['failure', 'error'].map((name) => elements(xml, name));
  assert.match(failure.textContent, /^9\.9 ms \(/);
  assert.equal(failure.getAttribute('message'), failure.textContent);
  assert.match(error.textContent, /^undecided/);
});
