import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { stringify } from 'csv-stringify/sync';
import * as fc from 'fast-check';
import { readData } from '../../../src/plan/data-file.js';
import { between, holds, range } from '../../support/properties.js';
import { folderWith } from '../../support/wsbattle.js';

test('a CSV gives the same cells whatever its delimiter, line ends, mark and title', async (t) => {
  const path = join(folderWith(t), 'data.csv');
  const cell = fc.string({ unit: fc.constantFrom(...'ab ,;"\né\t') }).map((text) => `x${text}`);
  const style = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t'),
    record_delimiter: fc.constantFrom('\n', '\r\n'),
    quoted: fc.constant(true),
  });
  await holds(
    fc.array(fc.tuple(cell, cell), { minLength: 1 }),
    style,
    fc.constantFrom('utf8', 'utf16le'),
    fc.constantFrom('', 'Our users\n\n'),
    (rows, options, encoding, title) => {
      writeFileSync(path, `\ufeff${title}${stringify([['User name', 'TOKEN'], ...rows], options)}`, encoding);
      assert.deepEqual(readData(path, ['user_name', 'token'], rows.length).rows, rows);
    },
  );
});

const fileOf = (t, text) => join(folderWith(t, { 'data.csv': text }), 'data.csv');

test('shards read their own rows as a whole run would, past blank rows, headers and cells of several lines', async (t) => {
  const path = fileOf(t, '');
  const cell = fc.string({ unit: fc.constantFrom(...'ab ,"\n') }).map((text) => `x${text}x`);
  const filler = fc.constantFrom('', '', '\n', ',\n', '"",""\n', 'USER-NAME,token\n');
  await holds(fc.array(fc.tuple(cell, cell, filler), { minLength: 1 }), between(1, 3), (entries, count) => {
    const lines = entries.map(([name, token, before]) => before + stringify([[name, token]]));
    writeFileSync(path, `user name,token\n${lines.join('')}`);
    for (const index of range(count)) {
      const isOwn = (row) => row % count === index;
      assert.deepEqual(
        readData(path, ['user_name', 'token'], entries.length, { isOwn }).rows,
        entries.map(([name, token], row) => (isOwn(row) ? [name, token] : [])),
      );
    }
  });
});

test('a shard that reuses rows has them all', (t) => {
  const options = { reuses: true, isOwn: (row) => row % 2 === 0 };
  assert.deepEqual(readData(fileOf(t, 'name\na\nb\nc\n'), ['name'], 10, options).rows, [['a'], ['b'], ['c']]);
});

test('a quote in the middle of a cell is text, and one that is never closed is named', (t) => {
  assert.deepEqual(readData(fileOf(t, 'name\n5" disk\n3" nail\n'), ['name'], 2).rows, [['5" disk'], ['3" nail']]);
  assert.throws(() => readData(fileOf(t, 'name\na\n"b\nc\n'), ['name'], 3), /line 3 opens a quote/);
});

test('rows of units and of totals are not taken for data, and data is not taken for them', (t) => {
  const read = (rows) => readData(fileOf(t, `name,size\n${rows}`), ['name', 'size'], 9, { reuses: true }).rows;
  for (const units of [',$', ',ms', '(text),[kB]']) assert.throws(() => read(`${units}\nann,1`), /line 2 .* units/);
  assert.throws(() => read('ann,1\nbob,2\nTotal,3'), /line 4 .* totals/);
  for (const rows of ['s,m\nann,1', ',s\n,m', 'total,1\nsummer,2', 'ann,\nbob,1']) assert.equal(read(rows).length, 2);
});

test('a column that no placeholder can name is refused where a text tries to, and only there', (t) => {
  const path = join(folderWith(t, { 'data.csv': 'name,Price (EUR)\nann,1\n' }), 'data.csv');
  const read = (text) => readData(path, ['name'], 1, { texts: [text] }).rows;
  assert.throws(() => read('{{name}} pays {{ price (EUR) }}'), /rename the column "Price \(EUR\)"/);
  assert.deepEqual(read('{{name}} writes {{f(x)}}'), [['ann']]);
});
