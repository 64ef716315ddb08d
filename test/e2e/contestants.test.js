import assert from 'node:assert/strict';
import { test } from 'node:test';
import { battleOf } from '../support/battles.js';
import { findingCodes, measured, needs, needsLinux } from '../support/wsbattle.js';

const PROXIES = ['envoy', 'apache', 'trafficserver'];
const PROGRAMS = ['envoy', 'apache2', 'traffic_server'];

const byTarget = ({ trials }, read) => Object.fromEntries(trials.map((trial) => [trial.target, read(trial)]));
const forEach = (value) => Object.fromEntries(PROXIES.map((name) => [name, value]));

test('Envoy, Apache and Traffic Server balance with one worker and the same TLS', needs(...PROGRAMS), async () => {
  const flags = `-A 20 -W 1 --backends 2 --tls --tls-version 1.2 --tls-key ecdsa --proxies ${PROXIES}`;
  const { result } = await measured(0, 'battle', flags);
  const seen = byTarget(result, ({ served, negotiated, findings }) => ({
    byBackend: served.byBackend,
    messages: served.messages,
    tls: [negotiated.tlsVersion, negotiated.cipher, negotiated.keyExchange],
    isUnlike: findings.some(({ code }) => ['more-processes', 'cpus-left'].includes(code)),
  }));
  const tls = ['TLSv1.2', 'ECDHE-ECDSA-AES256-GCM-SHA384', 'X25519'];
  assert.deepEqual(seen, forEach({ byBackend: [10, 10], messages: 20, tls, isUnlike: false }));
});

test('Apache, with three files to a tunnel, gets the processes that it needs', needsLinux('apache2'), async () => {
  const { trial } = await measured(0, 'battle -A 180 -C 10 -W 1 --hold 0 --proxies apache', { shell: 'ulimit -n 512' });
  assert.deepEqual([trial.connections.peak, trial.served.messages, trial.proxy.processes], [180, 180, 3]);
});

test('the three carry HTTP, and resume no TLS session', needs('wrk', 'nginx', ...PROGRAMS), async (t) => {
  const scenario = { workload: 'http', proxies: PROXIES, amount: 2, duration: '1s', keepalive: false, tls: true };
  const { result } = await battleOf(t, 0, scenario);
  const seen = byTarget(result, (trial) => ({
    isServed: trial.messages.answered > 0 && trial.served.messages >= trial.messages.answered,
    isResumed: findingCodes(trial).includes('tls-resumed'),
  }));
  assert.deepEqual(seen, forEach({ isServed: true, isResumed: false }));
});
