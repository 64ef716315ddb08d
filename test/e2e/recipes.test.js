import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { test } from 'node:test';
import { parse } from 'yaml';
import { commitAll } from '../support/git.js';
import { assertOutcome, BIN, FAILED_OR_LATE, folderWith, needs, ROOT } from '../support/wsbattle.js';

const UPGRADE = 'proxy_set_header Upgrade $http_upgrade;\n';
const SNIPPET = `proxy_http_version 1.1;\n${UPGRADE}proxy_set_header Connection upgrade;\n`;
const CONFIG = `user www-data; worker_processes auto; events { worker_connections 768; }
  http { server {
    listen 80; server_name chat.test;
    location /ws/ { include /etc/nginx/upgrade.inc; proxy_pass http://app.invalid:3000; }
  } }`;

const example = (name) => readFileSync(join(ROOT, 'docs/examples', name), 'utf8');
const isBattle = (line) => line?.startsWith('wsbattle ');

/** Runs a job's command in a repository whose included file has become `snippet` since its last commit. */
async function runJob(t, command, snippet, baseVariable) {
  const [cwd, programs] = [folderWith(t), folderWith(t)];
  symlinkSync(BIN, join(programs, 'wsbattle'));
  mkdirSync(join(cwd, 'proxy'));
  const files = { 'nginx.conf': CONFIG, 'upgrade.inc': SNIPPET, 'proxy-change.yaml': example('proxy-change.yaml') };
  for (const [name, text] of Object.entries(files)) writeFileSync(join(cwd, 'proxy', name), text);
  commitAll(cwd);
  writeFileSync(join(cwd, 'proxy/upgrade.inc'), snippet);
  const env = { ...process.env, PATH: programs + delimiter + process.env.PATH, [baseVariable]: 'HEAD' };
  const { code, stdout } = await new Promise((resolve) => {
    execFile('sh', ['-c', command], { cwd, env }, (error, stdout) => resolve({ code: error?.code ?? 0, stdout }));
  });
  const read = (name) => readFileSync(join(cwd, name), 'utf8');
  const result = JSON.parse(read('battle.json'));
  assertOutcome(FAILED_OR_LATE, result, code);
  return { result, stdout, read };
}

test("the GitHub recipe's command catches a debug log in an included file", needs('nginx', 'git'), async (t) => {
  const { run } = parse(example('github-workflow.yml')).jobs.battle.steps.find((step) => isBattle(step.run));
  const { stdout, read } = await runJob(t, `${run} --repeat 3`, `${SNIPPET}error_log debug.log debug;`, 'BASE');
  assert.match(stdout, /^broken +proxy\.cpuPer\w+ < control \+ 5%: nginx\.conf /m);
  assert.match(read('battle.md'), /debug in nginx\.conf/);
});

test("the GitLab recipe's command catches a dropped Upgrade header in one", needs('nginx', 'git'), async (t) => {
  const command = `${parse(example('gitlab-ci.yml'))['proxy-battle'].script.find(isBattle)} --repeat 1`;
  const { result, read } = await runJob(t, command, SNIPPET.replace(UPGRADE, ''), 'CI_MERGE_REQUEST_DIFF_BASE_SHA');
  const opened = result.trials.map(({ target, connections }) => `${target} ${connections.opened > 0}`);
  assert.deepEqual(new Set(opened), new Set(['nginx.conf@HEAD true', 'nginx.conf false']));
  assert.match(read('battle.xml'), /<failure/);
});
