import assert from 'node:assert/strict';
import { execFile, execFileSync } from 'node:child_process';
import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { promisify } from 'node:util';
import { echoBack, wsServer } from '../support/servers.js';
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

test(
  "from the tarball, the docs' test gates a server through the library, and its calls are type-checked",
  needs('npm'),
  async (t) => {
    const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(ROOT, 'docs/library.md'), 'utf8'));
    const cwd = folderWith(t, {
      'package.json': '{ "type": "module" }',
      'gate.test.js': example,
      'right.ts': `import { battle, compare, run, type Result } from 'wsbattle';
      const result: Result = await run({ url: 'ws://127.0.0.1', amount: 5 }, { onSecond: ({ sent }) => sent + 1 });
      const { verdicts } = await battle({ proxies: ['nginx', { name: 'mine', command: 'mine' }], repeat: 'auto' });
      export const isWorse: boolean = verdicts[0].call === 'worse' || (await compare(result, 'new.json')).outcome.exitCode > 0;`,
      'wrong.ts': `import { run } from 'wsbattle';
      await run({ amout: 5 });
      (await run({})).verdicts[0].call === 'tie';`,
    });
    // A test runner that finds itself inside another would report to that one.
    const inFolder = (program, args, env) =>
      promisify(execFile)(program, args, { cwd, env: { ...process.env, NODE_TEST_CONTEXT: undefined, ...env } }).then(
        ({ stdout }) => ({ code: 0, stdout }),
        ({ code, stdout }) => ({ code, stdout }),
      );
    const tarball = (await inFolder('npm', ['pack', '--silent', ROOT])).stdout.trim();
    assert.equal((await inFolder('npm', ['install', '--prefer-offline', '--no-audit', `./${tarball}`])).code, 0);

    const gate = ({ url }) => inFolder(process.execPath, ['--test', 'gate.test.js'], { SERVER_URL: url });
    const quick = await wsServer(t);
    const passed = await gate(quick);
    assert.equal(quick.messages, 200);
    assert.ok(passed.code === 0 || /Could not measure/.test(passed.stdout), passed.stdout);
    const failed = await gate(
      await wsServer(t, { onMessage: (socket, data) => setTimeout(echoBack, 400, socket, data, false) }),
    );
    assert.equal(failed.code, 1);
    assert.match(failed.stdout, /1 threshold broken|Could not measure/);

    const check = (file) =>
      inFolder(join(ROOT, 'node_modules/.bin/tsc'), [
        '--strict',
        '--noEmit',
        '--module',
        'nodenext',
        '--target',
        'es2022',
        file,
      ]);
    assert.deepEqual(await check('right.ts'), { code: 0, stdout: '' });
    assert.match((await check('wrong.ts')).stdout, /'amout' does not exist.*\n.*"tie".*no overlap/);
  },
);
