import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { Distribution } from '../../../src/results/distribution.js';
import { open } from '../../../src/watch/outputs/ndjson.js';
import { LatencyHistogram } from '../../../src/watch/prometheus/latency-histogram.js';
import { folderWith, needsLinux } from '../../support/wsbattle.js';

test('buckets count the samples up to their bounds, over several seconds', async () => {
  const histogram = new LatencyHistogram('h', '');
  const seconds = [
    [
      [0.1, 3],
      [0.101, 4],
      [7, 1e6],
    ],
    [
      [0, 1],
      [240, 2],
      [90_000, 5],
    ],
  ];
  for (const samples of seconds) {
    const distribution = new Distribution();
    for (const [timeMs, count] of samples) distribution.recordMs(timeMs, count);
    histogram.add({ target: 'a' }, distribution.pack());
  }
  const { values } = await histogram.get();
  const buckets = values.filter(({ labels }) => labels.le);
  assert.equal(buckets.length, 19);
  for (const { labels, value } of buckets) {
    const within = seconds.flat().filter(([timeMs]) => labels.le === '+Inf' || timeMs <= labels.le * 1000);
    assert.equal(
      value,
      within.reduce((sum, [, count]) => sum + count, 0),
      `le ${labels.le}`,
    );
  }
  assert.equal(values.find(({ metricName }) => metricName === 'h_sum').value.toFixed(2), '7450.48');
});

test('a full pipe costs lines, which are counted, and no waiting', needsLinux('mkfifo'), async (t) => {
  const pipe = join(folderWith(t), 'pipe.ndjson');
  execFileSync('mkfifo', [pipe]);
  const notes = [];
  const output = await open(pipe, (text) => notes.push(text));
  output.start();
  for (let second = 0; second < 20; second++) output.add({ second, target: 'x'.repeat(2 ** 20) });
  await output.stop();
  assert.match(notes.join(), /read too slowly, and may lack 20 lines/);
});
