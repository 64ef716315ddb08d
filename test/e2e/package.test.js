import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { folderWith, needs, ROOT } from '../support/wsbattle.js';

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
