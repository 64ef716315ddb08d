import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { stringify } from 'csv-stringify/sync';
import fc from 'fast-check';
import { readData } from '../../../src/plan/data-file.js';
import { holds } from '../../support/properties.js';
import { folderWith } from '../../support/wsbattle.js';

test('a CSV gives the same cells whatever its delimiter, line ends, mark and title', (t) => {
  const path = join(folderWith(t), 'data.csv');
  const cell = fc.string({ unit: fc.constantFrom(...'ab ,;"\né\t') }).map((text) => `x${text}`);
  const style = fc.record({
    delimiter: fc.constantFrom(',', ';', '\t'),
    record_delimiter: fc.constantFrom('\n', '\r\n'),
    quoted: fc.constant(true),
  });
  holds(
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
