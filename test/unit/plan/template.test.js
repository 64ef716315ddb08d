import assert from 'node:assert/strict';
import { test } from 'node:test';
import * as fc from 'fast-check';
import { fill, fillJson, fillPattern, holdsJson, placeholdersIn } from '../../../src/plan/template.js';
import { holds } from '../../support/properties.js';

const awkward = fc.string({ unit: fc.constantFrom(...'ab1 "\'\\\n\t/$&.*+?^|()[]{}é😀', '{{v}}') });

test('a value goes in as it is, and is not filled again', async () => {
  await holds(awkward, (value) =>
    assert.equal(
      fill('<{{v}}|{{ v }}>', () => value),
      `<${value}|${value}>`,
    ),
  );
  assert.deepEqual(placeholdersIn('{{a}} {{ user name }} {{é}} {"a":{"b":{}}} {{}}'), ['a', 'user name', 'é']);
});

test('a value in a JSON string comes out of the parser as it went in, and one outside is JSON itself', async () => {
  await holds(awkward, fc.integer(), (v, n) => {
    const text = fillJson('{"quote":"\\"{{v}}\\\\","list":["{{v}}",{{n}}],"n":{{n}}}', (name) =>
      String({ v, n }[name]),
    );
    assert.deepEqual(JSON.parse(text), { quote: `"${v}\\`, list: [v, n], n });
  });
});

test('JSON is known behind a prefix and before a terminator, and other text is left alone', () => {
  for (const text of ['{"a":"{{v}}"}', '42["chat",{{v}}]', '{"a":{{v}}}\x1e']) assert.ok(holdsJson(text), text);
  for (const text of ['hello {{v}}', 'say "{{v}}" twice', '<a b="{{v}}"/>']) assert.ok(!holdsJson(text), text);
});

test('a value in a pattern matches itself, plain or as JSON quotes it, and nothing else', async () => {
  await holds(awkward, awkward, (value, other) => {
    const pattern = new RegExp(fillPattern('^"{{v}}"$', () => value));
    const spellings = [`"${value}"`, JSON.stringify(value)];
    for (const text of [...spellings, `"${other}"`, `"${value}a"`, `"${value.replaceAll('.', 'a')}"`])
      assert.equal(pattern.test(text), spellings.includes(text), text);
  });
});
