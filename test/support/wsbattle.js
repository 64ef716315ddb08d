import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import { outcomeOf } from '../../src/analysis/outcome.js';
import { EXIT } from '../../src/base/exit-codes.js';
import { findProgram } from '../../src/host/programs.js';
import { metricNamed } from '../../src/results/metrics.js';

export const ROOT = fileURLToPath(new URL('../../', import.meta.url));
export const BIN = join(ROOT, 'bin/wsbattle.js');
const LONGEST_RUN_MS = 120_000;

/** Words with spaces between, and lists for arguments that have spaces of their own. */
const toArgs = (pieces) =>
  pieces.flatMap((piece) => (Array.isArray(piece) ? piece.map(String) : String(piece).split(' ').filter(Boolean)));

/**
 * Starts the command line. `done` gives its exit code and output; `shell` is run before it, as for a ulimit.
 * Options come last, as an object.
 */
export function start(...pieces) {
  const { shell, env, ...options } = pieces.at(-1)?.constructor === Object ? pieces.pop() : {};
  const command = [process.execPath, BIN, ...toArgs(pieces)];
  const [program, ...args] = shell ? ['sh', '-c', `${shell}; exec "$@"`, 'sh', ...command] : command;
  const child = spawn(program, args, {
    // Reading extra certificates would be most of each Node process's start.
    env: { ...process.env, NODE_EXTRA_CA_CERTS: undefined, ...env },
    timeout: LONGEST_RUN_MS,
    killSignal: 'SIGKILL',
    ...options,
  });
  const run = { child, stdout: '', stderr: '' };
  for (const name of ['stdout', 'stderr']) {
    child[name]?.setEncoding('utf8').on('data', (text) => {
      run[name] += text;
    });
  }
  run.done = once(child, 'close').then(([code, signal]) => {
    const result = run.stdout.startsWith('{"format"') ? JSON.parse(run.stdout) : undefined;
    return { code, signal, stdout: run.stdout, stderr: run.stderr, result, trial: result?.trials[0] };
  });
  return run;
}

export const wsbattle = (...pieces) => start(...pieces).done;

/** A noisy machine can make a run miss its schedule or stand still, and wsbattle is right to say so. */
export const HELD_OR_LATE = [0, 3];
export const FAILED_OR_LATE = [1, 3];
const OF_NOISE = ['schedule-missed', 'generator-stalled'];

export const findingCodes = (trial) => trial.findings.map(({ code }) => code);

/** Whether a noisy machine has voided this trial. */
export const isLate = (trial) => findingCodes(trial).some((code) => OF_NOISE.includes(code));

/**
 * Insists on an exit code, and on counts that add up. A 3 that is listed beside another code passes only where noise
 * alone caused it, and the result would have had that other code without it.
 */
export function assertOutcome(expectedCode, result, code = result.outcome.exitCode) {
  const expected = [expectedCode].flat();
  const evidence = result.trials.map(({ target, errors, findings }) => ({ target, errors, findings }));
  const explanation = `exit ${code}: ${result.outcome?.summary}\n${JSON.stringify(evidence, null, 1)}`;
  assert.ok(expected.includes(code), explanation);
  if (code === 3 && expected.length > 1) {
    const trials = result.trials.map((trial) => ({
      ...trial,
      findings: trial.findings.filter((finding) => !OF_NOISE.includes(finding.code)),
    }));
    const quietCode = EXIT[outcomeOf({ ...result, trials }).status];
    assert.ok(quietCode !== 3 && expected.includes(quietCode), explanation);
  }
  for (const { connections, messages, point } of result.trials) {
    assert.equal(connections.attempted, connections.opened + connections.failed);
    const { reply } = result.plan.points.find(({ label }) => label === point).workload;
    if (reply !== 'none') assert.equal(messages.sent, messages.answered + messages.lost);
  }
}

/** Runs with --json, and insists on an exit code and on counts that add up. */
export async function measured(expectedCode, ...pieces) {
  const options = pieces.at(-1)?.constructor === Object ? [pieces.pop()] : [];
  const run = await wsbattle(...pieces, '--json', ...options);
  assert.ok(run.result, `exit ${run.code}\n${run.stderr}`);
  assertOutcome(expectedCode, run.result, run.code);
  return run;
}

/** Insists on exit 2 with one line that matches. */
export async function refused(pattern, ...pieces) {
  const { code, stderr, stdout } = await wsbattle(...pieces);
  assert.match(stderr, pattern);
  assert.match(stderr, /^wsbattle: .*\n$/);
  assert.deepEqual({ code, stdout }, { code: 2, stdout: '' });
}

export function assertWithin(value, low, high, name = 'it') {
  assert.ok(value !== null && value >= low && value <= high, `${name} is ${value}, and not from ${low} to ${high}`);
}

export const metricOf = (trial, name) => metricNamed(name).read(trial);

/** A folder that goes with the test, with these files in it. */
export function folderWith(t, files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'test-'));
  t.after(() => rmSync(folder, { recursive: true, force: true }));
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), content);
  return folder;
}

/** Polls until `check` gives something, and returns that. */
export async function until(check, withinMs = 30_000) {
  for (const giveUpAtMs = Date.now() + withinMs; Date.now() < giveUpAtMs; await sleep(20)) {
    const value = await check();
    if (value) return value;
  }
  assert.fail(`still not so after ${withinMs} ms: ${check}`);
}

/** For a bound that a busy machine can break, and never help to keep: one of a few tries must pass. */
export async function atBest(attempt, tries = 4) {
  try {
    return await attempt();
  } catch (error) {
    if (tries === 1) throw error;
    return atBest(attempt, tries - 1);
  }
}

/** Test options that skip for this reason, if there is one. Where WSBATTLE_NO_SKIPS is set, the test runs and fails. */
export const skipIf = (reason) => ({ skip: !process.env.WSBATTLE_NO_SKIPS && reason });

export const absent = (...programs) =>
  programs
    .filter((program) => !findProgram(program))
    .map((program) => `${program} is not installed`)
    .join(', ') || false;

export const needs = (...programs) => skipIf(absent(...programs));

export const needsLinux = (...programs) =>
  skipIf(process.platform === 'linux' ? absent(...programs) : 'it needs Linux');
