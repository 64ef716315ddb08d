import { createInterface } from 'node:readline';
import { connectPeer } from '../base/peer.js';
import { Child, callsTo } from '../host/child.js';
import { Agent } from './agent.js';

/** After this long without a word, each end takes the link for cut. */
const PATIENCE_MS = 8000;

/**
 * @param {NodeJS.ReadableStream} input
 * @param {NodeJS.WritableStream} output
 * @returns {import('../base/peer.js').Channel}
 */
function lineChannel(input, output) {
  output.on('error', () => {});
  return {
    send: (line) => void output.write(`\n${line}\n`),
    // Login scripts may print lines of their own.
    listen: (receive) =>
      createInterface({ input }).on('line', (line) => /^\{("[mt]":.*)?\}$/.test(line) && receive(line)),
  };
}

/**
 * The agent of another host, over the user's own ssh.
 * @param {string} destination
 * @param {{ ssh: string[], remoteCommand: string }} access
 * @param {import('../base/teardown.js').Teardown} teardown
 * @returns {Agent}
 */
export function remoteAgent(destination, { ssh, remoteCommand }, teardown) {
  const child = new Child([...ssh, '-T', '-o', 'BatchMode=yes', '--', destination, `${remoteCommand} agent`], {
    stdio: ['pipe', 'pipe', 'pipe'],
  });
  teardown.add(() => child.stop());
  return callsTo(child, {
    name: `ssh to ${destination}`,
    patienceMs: PATIENCE_MS,
    channel: lineChannel(child.output, child.input),
  });
}

/** The far end: serves an agent on standard input and output. Exiting has the guards stop all that it started. */
export function serveAgent() {
  const leave = () => process.exit();
  process.stdin.on('end', leave);
  connectPeer(lineChannel(process.stdin, process.stdout), new Agent(), { patienceMs: PATIENCE_MS, onSilence: leave });
}
