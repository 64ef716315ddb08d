import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { findProgram } from '../../src/host/programs.js';
import { FORMATS } from '../../src/report/formats.js';
import { costBattle } from '../support/simulation.js';
import { folderWith, needs, wsbattle } from '../support/wsbattle.js';

const NAME = '</script><img src=x onerror="document.title=1">';

test('the page draws its charts offline, keeps names as text, and fits a phone', needs('chromium'), async (t) => {
  const scenario = {
    title: NAME,
    proxies: ['control', { name: NAME, use: 'http-proxy' }],
    amount: [10, 20, 40],
    rate: 200,
    duration: '600ms',
  };
  const cwd = folderWith(t, { 's.yaml': JSON.stringify(scenario) });
  // The page is the subject here, so a busy machine may mark its trials.
  await wsbattle('battle s.yaml -o r.html', { cwd });

  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 380, height: 800 } });
  const events = [];
  page
    .on('request', (request) => events.push(request.url()))
    .on('pageerror', (error) => events.push(error.message))
    .on('console', (message) => message.type() === 'error' && events.push(message.text()));
  const url = pathToFileURL(join(cwd, 'r.html')).href;
  await page.goto(url);

  const drawnCharts = () =>
    page.$$eval('canvas', (canvases) =>
      canvases.flatMap((canvas) => {
        const chart = globalThis.Chart.getChart(canvas);
        const hasInk =
          chart && canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height).data.some(Boolean);
        return hasInk
          ? [
              {
                title: canvas.ariaLabel,
                scale: chart.scales.y.type,
                names: chart.data.datasets.map(({ label }) => label),
              },
            ]
          : [];
      }),
    );
  assert.deepEqual((await drawnCharts()).find(({ title }) => title === 'Peak memory by amount').names, [NAME]);
  await page.getByText('Charts at amount 40').click();
  await page.waitForFunction(() =>
    globalThis.Chart.getChart([...document.querySelectorAll('details[open]')].at(-1).querySelector('canvas')),
  );
  const charts = await drawnCharts();
  assert.equal(charts.find(({ title }) => title === 'Latency by percentile').scale, 'logarithmic');
  assert.ok(charts.some(({ title }) => title === 'Proxy memory over time'));

  assert.equal(await page.textContent('h1'), NAME);
  assert.equal(await page.locator('img').count(), 0);
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= 380));
  assert.deepEqual(events, [url]);
});

test('the first screen has the answer, and the ratios in their order', needs('chromium'), async (t) => {
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  t.after(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await page.setContent(await FORMATS.html(costBattle(1)));
  for (const selector of ['.answer ul', '.ratios']) {
    const { y, height } = await page.locator(selector).boundingBox();
    assert.ok(y + height <= 720, selector);
  }
  const row = page.locator('.row', { hasText: 'CPU per message' });
  const [nginx, haproxy, node] = await Promise.all(
    ['nginx', 'haproxy', 'http-proxy'].map((name) => row.locator(`[title^="${name}:"] .dot`).boundingBox()),
  );
  assert.ok(nginx.x < haproxy.x && haproxy.x < node.x);
  const bar = await row.locator('[title^="haproxy:"] .bar').boundingBox();
  assert.ok(bar.x > nginx.x && bar.width > 0);
  await page.setViewportSize({ width: 380, height: 800 });
  await page.waitForFunction(() => document.documentElement.scrollWidth <= 380, null, { timeout: 10_000 });
});
