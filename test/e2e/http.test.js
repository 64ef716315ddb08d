import assert from 'node:assert/strict';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { test } from 'node:test';
import { findProgram } from '../../src/host/programs.js';
import { metricNamed } from '../../src/results/metrics.js';
import { assertFindings } from '../support/findings.js';
import { findingCodes, folderWith, measured, needs, needsLinux, ROOT, skipIf, wsbattle } from '../support/wsbattle.js';

const SHORT = '--duration 1s --repeat 1';
const perRequest = metricNamed('upstream.connectionsPerRequest').read;

function assertOnlyEReuses({ trials }) {
  for (const trial of trials) {
    assert.ok(
      trial.target === 'E' ? perRequest(trial) < 0.01 : perRequest(trial) > 0.99,
      `${trial.target}: ${perRequest(trial)}`,
    );
    assert.ok(Math.abs(trial.requestLog.requests - trial.messages.sent) <= 5);
    assert.deepEqual(Object.keys(trial.requestLog.timings).sort(), ['connect', 'header', 'request', 'response']);
  }
}

test('only case E reuses upstream connections', needs('wrk', 'nginx'), async () => {
  assertOnlyEReuses((await measured(0, 'battle upstream-keepalive', SHORT)).result);
});

const newerNginx = process.env.WSBATTLE_NEWER_NGINX;
test(
  'that is so too on an nginx whose defaults keep connections',
  skipIf(!(newerNginx && findProgram('wrk')) && 'it needs wrk, and WSBATTLE_NEWER_NGINX to name nginx 1.29.7 or later'),
  async (t) => {
    const original = readFileSync(join(ROOT, 'scenarios/upstream-keepalive.yaml'), 'utf8');
    const cwd = folderWith(t, {
      's.yaml': original.replace('template: ', `binary: ${newerNginx}, template: ${join(ROOT, 'scenarios')}/`),
    });
    const { result } = await measured(0, 'battle s.yaml', SHORT, { cwd });
    assert.ok(Number(result.versions.E.split('.')[1]) >= 29);
    assertOnlyEReuses(result);
  },
);

test(
  "the battle's proxies pass HTTP on over kept connections, and the report calls wrk closed-loop",
  needs('wrk', 'nginx', 'haproxy'),
  async (t) => {
    const path = join(folderWith(t), 'r.json');
    const { code, stdout } = await wsbattle('battle http-proxying -A 5', SHORT, ['-o', path]);
    assert.equal(code, 0, stdout);
    assert.match(stdout, /wrk is closed-loop/);
    for (const trial of JSON.parse(readFileSync(path)).trials)
      assert.ok(trial.rtt.count === trial.messages.sent && perRequest(trial) < 0.5, trial.target);
  },
);

test('nginx serves files of the size asked for, over the cipher of the study', needs('wrk', 'nginx'), async () => {
  const { trial } = await measured(0, 'battle nginx-http --sweep requests --proxy-workers 1 --tls -B 10KiB', SHORT);
  assert.equal(trial.negotiated.cipher, 'ECDHE-RSA-AES256-GCM-SHA384');
  assert.ok(trial.bytes.received / trial.rtt.count > 10_240 && trial.proxy.cpuMs > 0);
  assertFindings(trial, { lacks: 'connects-untimed' });
});

for (const size of [100, 100_000]) {
  test(
    `responses other than 2xx are failures, and the counts are the server's, at ${size} bytes`,
    needs('wrk'),
    async (t) => {
      let count = 0;
      const server = createServer((_, response) => {
        const status = [200, 302, 200, 503][count++ % 4];
        setTimeout(() => response.writeHead(status).end(Buffer.alloc(status === 200 ? size : 0)), 20);
      });
      await once(server.listen(0, '127.0.0.1'), 'listening');
      t.after(() => server.close());
      const scenario = {
        workload: 'http',
        amount: 2,
        buffer: size,
        proxies: [{ name: 'mixed', url: `http://127.0.0.1:${server.address().port}` }],
      };
      const { trial } = await measured(1, 'battle s.yaml', SHORT, {
        cwd: folderWith(t, { 's.yaml': JSON.stringify(scenario) }),
      });
      assert.ok(
        count - trial.messages.sent <= 2 && Math.abs(trial.errors['http-not-2xx'] - count / 2) <= 3,
        `${JSON.stringify(trial.errors)} of ${count}`,
      );
      assert.ok(trial.rtt.p50Ms > 18);
    },
  );
}

test(
  'without wrk the error names the install line',
  skipIf(/sbin|homebrew/.test(findProgram('wrk')) && 'wrk cannot be hidden'),
  async () => {
    const { code, stderr } = await wsbattle('battle nginx-http', { env: { PATH: '' } });
    assert.equal(code, 3);
    assert.match(stderr, /apt install wrk/);
  },
);

test(
  'a server that leaves one connection of ten unanswered fails, with the exact count',
  needsLinux('wrk'),
  async (t) => {
    let requestCount = 0;
    const server = createServer((_, response) => ++requestCount === 50 || setTimeout(() => response.end(), 10));
    await once(server.listen(0, '127.0.0.1'), 'listening');
    t.after(() => server.close());
    const scenario = {
      workload: 'http',
      amount: 10,
      buffer: 0,
      proxies: [{ name: 'stuck', url: `http://127.0.0.1:${server.address().port}` }],
    };
    const { trial } = await measured(1, 'battle s.yaml --duration 2s', {
      cwd: folderWith(t, { 's.yaml': JSON.stringify(scenario) }),
    });
    assert.deepEqual([trial.connections.abandoned, trial.messages.lost], [1, 1]);
  },
);

test(
  'no built-in proxy resumes TLS sessions, and one that does is marked where handshakes are measured',
  needs('wrk', 'nginx', 'haproxy', 'caddy', 'traefik'),
  async (t) => {
    const builtIn = readFileSync(join(ROOT, 'configs/nginx/nginx.conf'), 'utf8');
    const cwd = folderWith(t, {
      'resuming.conf': builtIn.replace(/ssl_session_tickets\s+off/, 'ssl_session_tickets on'),
      's.yaml': `workload: http
proxies: [http-proxy, nginx, haproxy, traefik, caddy, { name: resuming, use: nginx, template: resuming.conf }]`,
    });
    const { result } = await measured(0, 'battle s.yaml -A 2 --tls --no-keepalive', SHORT, { cwd });
    assert.deepEqual(
      result.trials.filter((trial) => findingCodes(trial).includes('tls-resumed')).map(({ target }) => target),
      ['resuming'],
    );
    assert.deepEqual(result.findings, []);
    for (const trial of result.trials) {
      assert.ok(perRequest(trial) < 0.5, trial.target);
      assertFindings(trial, { has: 'connects-untimed' });
      assert.equal(trial.rtt, null);
      for (const name of ['requests.rate', 'proxy.cpuPerRequest', 'proxy.messagesPerCpuSecond'])
        assert.ok(metricNamed(name).read(trial) > 0, name);
    }
  },
);
