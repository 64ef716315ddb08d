import assert from 'node:assert/strict';
import { test } from 'node:test';
import { planLoad } from '../../../src/plan/load-plan.js';
import { Distribution } from '../../../src/results/distribution.js';
import { emptyRecording } from '../../../src/results/recording.js';
import { LiveFigures } from '../../../src/watch/live/figures.js';
import { frameLines } from '../../../src/watch/live/lines.js';

/** Figures, and a function that moves them on to a moment, with one worker's second for each of `rtts`. */
function follow(settings) {
  const point = { load: planLoad(settings, ['ws://127.0.0.1']), order: 'together' };
  const counts = { open: 10, opened: 10, failed: 0, sent: 0, answered: 0 };
  const first = { phase: 'opening', elapsedMs: 0, counts, recordings: [], point, targets: ['a'] };
  const figures = new LiveFigures(first);
  const at = (elapsedMs, phase, sent, rtts = []) => {
    const recordings = rtts.map(([timeMs, count]) => {
      const rtt = new Distribution();
      if (count > 0) rtt.recordMs(timeMs, count);
      const series = [{ second: elapsedMs / 1000 - 1 }];
      return { target: 0, recording: { ...emptyRecording(), timings: { rtt: rtt.pack() }, series } };
    });
    figures.update({ ...first, phase, elapsedMs, counts: { ...counts, sent, answered: sent }, recordings });
    return frameLines(figures, 79).join('\n');
  };
  return at;
}

test("latency is each second's own, over all workers, and a silent second is not shown as the last good one", () => {
  const at = follow({ amount: 10, duration: 60_000 });
  at(1000, 'sending', 100, [[1, 100]]);
  const risen = at(2000, 'sending', 300, [
    [1, 90],
    [1000, 10],
  ]);
  assert.match(risen, /300 answered \(200\/s\)/);
  assert.match(risen, /rtt p50 +1 ms +██ +top 1 ms\nrtt p99 +1 s +▁█ +top 1 s/);
  assert.match(at(3000, 'sending', 300, [[0, 0]]), /answered \(0\/s\).*rtt p99 +no samples ▁█· /s);
});

test('time left counts the warm-up and the hold, or goes by the pace where a count ends the run', () => {
  const timed = follow({ amount: 10, duration: 60_000, warmup: 5000, hold: 10_000 });
  assert.match(timed(1000, 'warming up', 0), /^0:01 warming up, 1:14 left/);
  timed(5000, 'warming up', 0);
  assert.match(timed(6000, 'sending', 0), /^0:06 sending, 1:09 left/);
  const counted = follow({ amount: 10, messages: 100 });
  counted(1000, 'sending', 100);
  assert.match(counted(2000, 'sending', 200), /0:08 left/);
});
