import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { builtInProxies, builtInScenarios } from '../../src/plan/built-ins.js';
import { ROOT } from '../support/wsbattle.js';

const SOURCE = join(ROOT, 'src');
const FILES = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith('.js'));
const layerOf = (file) => file.split('/')[0];
const textOf = (file) => readFileSync(join(SOURCE, file), 'utf8');
const codeOf = (file) => textOf(file).replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, '');
const pathsIn = (text) => Array.from(text.matchAll(/(?:from |import[( ])'(\.[^']+)'/g), ([, path]) => path);
const importsOf = (file, read) => pathsIn(read(file)).map((path) => join(dirname(file), path));

/** Besides `base` and itself. */
const MAY_IMPORT = {
  base: [],
  plan: ['deployed', 'results'],
  results: [],
  wire: [],
  host: ['results'],
  echo: ['plan', 'wire', 'host'],
  transport: ['plan', 'wire'],
  protocols: ['plan', 'wire', 'transport'],
  users: ['plan', 'results', 'wire', 'transport', 'protocols'],
  load: ['plan', 'results', 'wire', 'host', 'echo', 'transport', 'protocols', 'users'],
  rig: ['plan', 'results', 'host', 'echo'],
  analysis: ['results'],
  report: ['results', 'analysis'],
  deployed: [],
  kubernetes: ['plan'],
  experiment: ['plan', 'results', 'host', 'load', 'rig', 'analysis'],
  watch: ['plan', 'results', 'wire', 'transport', 'users', 'load', 'analysis', 'report', 'experiment'],
  'index.js': ['plan', 'results', 'analysis', 'experiment'],
  cli: [
    'plan',
    'results',
    'host',
    'echo',
    'load',
    'rig',
    'analysis',
    'report',
    'kubernetes',
    'experiment',
    'watch',
    'index.js',
  ],
};

function cyclesIn(nodes, nextOf) {
  const cycles = [];
  const cleared = new Set();
  const walk = (node, trail) => {
    if (trail.includes(node)) return cycles.push([...trail.slice(trail.indexOf(node)), node].join(' > '));
    if (!cleared.has(node)) for (const next of new Set(nextOf(node))) walk(next, [...trail, node]);
    cleared.add(node);
  };
  for (const node of nodes) walk(node, []);
  return cycles;
}

test('every way to import is seen, and so is a cycle', () => {
  const text = `import a from './a.js'; import './b.js'; await import('./c.js');
    /** @import { D } from '../d.js' */ /** @type {import('./e.js').E} */`;
  assert.deepEqual(pathsIn(text), ['./a.js', './b.js', './c.js', '../d.js', './e.js']);
  assert.deepEqual(
    cyclesIn([0], (node) => [[1], [2], [1]][node]),
    ['1 > 2 > 1'],
  );
});

test('imports go one way between layers, those of types too', () => {
  assert.deepEqual([...new Set(FILES.map(layerOf))].sort(), Object.keys(MAY_IMPORT).sort());
  assert.deepEqual(
    cyclesIn(Object.keys(MAY_IMPORT), (layer) => MAY_IMPORT[layer]),
    [],
  );
  const forbidden = FILES.flatMap((file) => {
    const allowed = ['base', layerOf(file), ...MAY_IMPORT[layerOf(file)]];
    return importsOf(file, textOf)
      .filter((path) => !allowed.includes(layerOf(path)))
      .map((path) => `${file} > ${path}`);
  });
  assert.deepEqual(forbidden, []);
});

test('no file imports itself by way of others, not even for a type', () => {
  assert.deepEqual(
    cyclesIn(FILES, (file) => importsOf(file, textOf)),
    [],
  );
});

test('only host/ knows Linux, and no scenario or proxy has code of its own', () => {
  const names = [...builtInScenarios(), ...builtInProxies()].filter((name) => name !== 'control');
  for (const file of FILES) {
    if (layerOf(file) !== 'host') assert.doesNotMatch(codeOf(file), /\/proc\/|'taskset'|process\.platform/, file);
    if (/^(analysis|report|experiment|rig)\//.test(file))
      assert.deepEqual(
        names.filter((name) => codeOf(file).includes(`'${name}'`)),
        [],
        file,
      );
  }
});
