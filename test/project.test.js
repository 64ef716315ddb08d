import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { test } from 'node:test';
import { builtInProxies, builtInScenarios } from '../src/plan/built-ins.js';
import { folderWith, needs, ROOT } from './support/wsbattle.js';

const SOURCE = join(ROOT, 'src');
const FILES = readdirSync(SOURCE, { recursive: true }).filter((file) => file.endsWith('.js'));
const layerOf = (file) => file.split('/')[0];
const codeOf = (file) => readFileSync(join(SOURCE, file), 'utf8').replace(/\/\*[\s\S]*?\*\/|^\s*\/\/.*/gm, '');
const importsOf = (file) =>
  [...codeOf(file).matchAll(/(?:from |import\()'(\.[^']+)'/g)].map(([, path]) =>
    relative(SOURCE, join(SOURCE, dirname(file), path)),
  );

const MAY_IMPORT = {
  base: [],
  plan: [],
  results: [],
  wire: [],
  host: ['results'],
  echo: ['plan', 'wire', 'host'],
  load: ['plan', 'results', 'wire', 'host'],
  rig: ['results', 'host'],
  battle: ['plan', 'results', 'host', 'load', 'rig'],
  kubernetes: ['plan'],
  analysis: ['results'],
  report: ['results', 'analysis'],
};

test('imports go one way, between folders and between files', () => {
  for (const file of FILES.filter((path) => layerOf(path) !== 'cli')) {
    const allowed = ['base', layerOf(file), ...MAY_IMPORT[layerOf(file)]];
    assert.deepEqual(
      importsOf(file).filter((path) => !allowed.includes(layerOf(path))),
      [],
      file,
    );
  }
  const cleared = new Set();
  const walk = (file, trail) => {
    assert.ok(!trail.includes(file), [...trail, file].join(' > '));
    if (!cleared.has(file)) for (const next of importsOf(file)) walk(next, [...trail, file]);
    cleared.add(file);
  };
  for (const file of FILES) walk(file, []);
});

test('only host/ knows Linux, and no scenario or proxy has code of its own', () => {
  const names = [...builtInScenarios(), ...builtInProxies()].filter((name) => name !== 'control');
  for (const file of FILES) {
    if (layerOf(file) !== 'host') assert.doesNotMatch(codeOf(file), /\/proc\/|'taskset'|process\.platform/, file);
    if (/^(analysis|report|battle|rig)\//.test(file))
      assert.deepEqual(
        names.filter((name) => codeOf(file).includes(`'${name}'`)),
        [],
        file,
      );
  }
});

test('the GitHub workflow in the docs passes actionlint', needs('actionlint'), () => {
  assert.equal(
    execFileSync('actionlint', ['-no-color', join(ROOT, 'docs/examples/github-workflow.yml')], { encoding: 'utf8' }),
    '',
  );
});

test('installed with no compiler, from the tarball and from a git URL, a battle runs', needs('git', 'npm'), (t) => {
  const folder = folderWith(t);
  const run = (cwd, program, ...args) =>
    execFileSync(program, args, {
      cwd,
      encoding: 'utf8',
      stdio: 'pipe',
      env: { ...process.env, CC: 'false', CXX: 'false' },
    });
  const repository = join(folder, 'repository');
  for (const name of ['bin', 'src', 'configs', 'scenarios', 'package.json'])
    cpSync(join(ROOT, name), join(repository, name), { recursive: true });
  run(
    repository,
    'sh',
    '-c',
    'git init -q && git add . && git -c user.name=test -c user.email=test@localhost commit -qm test',
  );
  const tarball = join(folder, run(ROOT, 'npm', 'pack', '--pack-destination', folder).trim());
  for (const [i, source] of [tarball, `git+file://${repository}`].entries()) {
    const prefix = join(folder, `prefix ${i}`);
    mkdirSync(prefix);
    run(prefix, 'npm', 'install', '--global', '--prefer-offline', '--no-audit', '--prefix', prefix, source);
    assert.match(run(prefix, join(prefix, 'bin/wsbattle'), 'battle', '-A', '20'), /^http-proxy +20 /m);
  }
});
