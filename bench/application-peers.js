// The other programs that the sections on applications run.
import { findProgram } from '../src/host/programs.js';
import { here } from './tools.js';

export const k6 = findProgram(process.env.K6 ?? 'k6');
export const artillery = findProgram(process.env.ARTILLERY ?? 'artillery');
export const own = (name) => here(`applications/${name}`);
export const serverOf = (protocol) => [process.execPath, own(`${protocol.replace('.', '-')}-server.js`)];
const K6_FLAGS = ['--quiet', '--no-usage-report', '--address=127.0.0.1:0'];
export const inK6 = (script, job) => [k6, 'run', ...K6_FLAGS, '-e', `JOB=${JSON.stringify(job)}`, own(script)];
