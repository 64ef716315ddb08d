import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { MeasureError } from '../base/errors.js';
import { explainWithLog } from './child.js';
import { guardGroup } from './guard.js';
import { makeScratchFolder } from './scratch.js';

/** @type {Record<number, string>} The shell's own message names the command, and so is blanked. */
const SHELL_CODES = { 126: ', as when a program is not executable', 127: ', as when a program is not found' };

/**
 * Has a shell run a user's command, and rejects unless it exits with 0. While it runs, it ends with this process. What
 * it leaves in the background stays, since that may be the user's server, restarted.
 * @param {string} command
 * @param {import('../base/teardown.js').Teardown} teardown
 */
export async function runCommand(command, teardown) {
  const scratch = makeScratchFolder();
  teardown.add(scratch.remove);
  const logPath = join(scratch.path, 'log');
  // A pipe would break under whatever stays behind.
  const log = openSync(logPath, 'a');
  const shell = spawn('/bin/sh', ['-c', command], { detached: true, stdio: ['ignore', log, log] });
  closeSync(log);
  const callOff = guardGroup(Number(shell.pid));
  const exit = once(shell, 'exit').finally(callOff);
  teardown.add(() => shell.exitCode === null && process.kill(-Number(shell.pid), 'SIGKILL') && exit);
  const [code, signal] = await exit;
  if (code === 0) return;
  const ending = signal ? `was killed by ${signal}` : `exited with code ${code}${SHELL_CODES[code] ?? ''}`;
  throw new MeasureError(explainWithLog(`it ${ending}`, readFileSync(logPath, 'utf8')));
}
