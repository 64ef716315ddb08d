import assert from 'node:assert/strict';

/**
 * Insists that a trial or a result has some findings, and lacks others. Write the codes out after `has:` and `lacks:`,
 * since that is how the check that every finding is tested finds them.
 */
export function assertFindings({ findings }, { has = [], lacks = [] }) {
  const codes = findings.map(({ code }) => code);
  assert.deepEqual(
    [[has].flat().filter((code) => !codes.includes(code)), [lacks].flat().filter((code) => codes.includes(code))],
    [[], []],
    `wanted ${has} and not ${lacks}, but found ${JSON.stringify(findings, null, 1)}`,
  );
}
