import os from 'node:os';

/**
 * @param {string} role
 * @returns {import('../results/schema.js').Machine}
 */
export const describeMachine = (role) => ({
  role,
  cpuModel: os.cpus()[0]?.model.trim() ?? 'unknown',
  cpus: os.availableParallelism(),
  memoryBytes: os.totalmem(),
  os: `${os.type()} ${os.release().split('-')[0]} ${os.arch()}`,
  node: process.versions.node,
});
