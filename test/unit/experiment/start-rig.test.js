import assert from 'node:assert/strict';
import { test } from 'node:test';
import { hasTargetFailed, isMeasured } from '../../../src/analysis/severity.js';
import { MeasureError, StartError, UsageError } from '../../../src/base/errors.js';
import { startFinding } from '../../../src/experiment/start-rig.js';
import { fakeTrial } from '../../support/results.js';

test('only what a proxy itself did at its start is held against it', () => {
  for (const [role, error, code] of [
    ['proxy', new StartError('it exited'), 'proxy-did-not-start'],
    ['proxy', new TypeError('a bug of ours'), 'rig-failed'],
    ['proxy', new MeasureError('no free port'), 'rig-failed'],
    ['backend', new MeasureError('no free port'), 'backend-did-not-start'],
    ['generator', new MeasureError('a worker ended'), 'generator-did-not-start'],
    ['generator', new TypeError('a bug of ours'), 'rig-failed'],
  ]) {
    const finding = startFinding(role, error);
    const trial = fakeTrial({ findings: [finding] });
    assert.deepEqual(
      [finding.code, isMeasured(trial), hasTargetFailed(trial)],
      [code, false, code.startsWith('proxy')],
    );
    assert.ok(finding.message.includes(error.message));
  }
  assert.throws(() => startFinding('proxy', new UsageError('a typo')), UsageError);
});
