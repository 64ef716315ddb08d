import assert from 'node:assert/strict';
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { chmodSync, mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { test } from 'node:test';
import { readProc } from '../../src/host/proc.js';
import { findProgram } from '../../src/host/programs.js';
import { assertFindings } from '../support/findings.js';
import { commitAll } from '../support/git.js';
import {
  FAILED_OR_LATE,
  folderWith,
  HELD_OR_LATE,
  measured,
  needs,
  needsLinux,
  refused,
  wsbattle,
} from '../support/wsbattle.js';

const LOAD = '-A 20 -M 2 -W 1';
const SECRET = 'opensesame';
const UPGRADE = 'proxy_set_header Upgrade $http_upgrade;\n';
const SNIPPET = `proxy_http_version 1.1;\n${UPGRADE}proxy_set_header Connection $connection_upgrade;\n`;

/** Stands in for production's addresses and folders. Its port is taken, so a proxy that kept a listen would not start. */
async function decoy(t) {
  let contacts = 0;
  const tcp = createServer((socket) => socket.destroy(void contacts++)).listen(0, '127.0.0.1');
  const udp = createSocket('udp4').on('message', () => contacts++);
  await Promise.all([once(tcp, 'listening'), once(udp.bind(0, '127.0.0.1'), 'listening')]);
  t.after(() => [tcp.close(), udp.close()]);
  const folder = folderWith(t);
  return {
    tcp: `127.0.0.1:${tcp.address().port}`,
    udp: `127.0.0.1:${udp.address().port}`,
    folder,
    assertUntouched: () => assert.deepEqual({ contacts, files: readdirSync(folder) }, { contacts: 0, files: [] }),
  };
}

/** As an editor on Windows would save it. */
const windows = (text) => `\ufeff${text.replaceAll('\n', '\r\n').replaceAll('  ', '\t')}`;

function nginxFolder(t, { tcp, udp, folder: theirs }) {
  const folder = folderWith(t, {
    'nginx.conf': windows(`user nobody-here; daemon on; worker_processes auto; pid ${theirs}/pid;
      error_log ${theirs}/error.log; events { worker_connections 768; }
      http {
        include /etc/nginx/mime.types; access_log ${theirs}/access.log; access_log syslog:server=${udp};
        resolver ${udp}; proxy_cache_path ${theirs}/cache keys_zone=one:1m; client_body_temp_path ${theirs}/body;
        proxy_cache one; include /etc/nginx/more.d/*.conf;
        map $http_upgrade $connection_upgrade { default upgrade; '' close; }
        include /etc/nginx/conf.d/*.conf;
      }`),
  });
  mkdirSync(join(folder, 'conf.d'));
  const site = `upstream app { server ${tcp} max_fails=3; keepalive 8; }
    server { listen ${tcp} ssl default_server; return 444; }
    server {
      listen ${tcp} ssl; server_name chat.test; ssl_certificate ${theirs}/a.pem; ssl_certificate_key ${theirs}/a.key;
      set $braces "{{port}} {{#a}} \\"${SECRET}\\"";
      if ($braces !~ '^[{]{2}port[}]{2} [{]{2}#a[}]{2} "\\w+"$') { return 500; }
      location / { return 404; }
      location /api/ { proxy_pass http://${tcp}/; }
      location /ws/ { include upgrade.inc; proxy_set_header X-Key ${SECRET}; proxy_pass http://app; }
    }`;
  writeFileSync(join(folder, 'conf.d/chat.conf'), windows(site));
  writeFileSync(join(folder, 'upgrade.inc'), SNIPPET);
  return folder;
}

const answeredBy = ({ trials }) =>
  Object.fromEntries(trials.map(({ target, messages }) => [target, messages.answered]));

test('an nginx config runs unedited, and nothing of production is touched', needs('nginx'), async (t) => {
  const production = await decoy(t);
  const options = { cwd: nginxFolder(t, production) };
  const { result, stdout } = await measured(HELD_OR_LATE, 'battle --config nginx.conf --backends 2', LOAD, options);
  assert.deepEqual(answeredBy(result), { 'nginx.conf': 40 });
  assert.equal(result.trials[0].proxy.processes, 2);
  assert.deepEqual(result.configs[0].missing, ['/etc/nginx/more.d/*.conf (nginx.conf:6)']);
  assert.deepEqual(result.trials[0].served.byBackend, [10, 10]);
  const changes = await wsbattle('battle --config nginx.conf --show-changes', options);
  assert.match(changes.stdout, /conf\.d\/chat\.conf:1 server: is the backend/);
  assert.ok(!`${stdout}${changes.stdout}`.includes(SECRET));
  production.assertUntouched();
});

test('an HAProxy config runs unedited, with and without TLS, from a scenario', needs('haproxy'), async (t) => {
  const production = await decoy(t);
  const { tcp, udp, folder: theirs } = production;
  const cwd = folderWith(t, {
    'hosts.map': windows('chat.test yes\n'),
    'test.yaml': 'proxies: [{ name: edge, config: haproxy.cfg }]\ntls: [false, true]',
    'haproxy.cfg': windows(`global
        log ${udp} local0\n chroot ${theirs}\n stats socket ${theirs}/admin.sock\n pidfile ${theirs}/pid
        user nobody-here\n daemon\n maxconn 100000
      defaults
        mode http\n log global\n option httplog\n timeout connect 9s\n timeout client 50s\n timeout server 50s
        errorfile 503 /etc/haproxy/errors/503.http
      frontend web
        bind ${tcp}\n bind ${tcp} ssl crt ${theirs}/site.pem alpn h2,http/1.1
        acl is_socket hdr(Upgrade) -i websocket
        http-request set-header X-Key "{{port}} ${SECRET}"
        http-request deny unless { hdr(x-key) -m beg {{port}}\\ open }
        http-request deny unless { hdr(host),map(/etc/haproxy/hosts.map) -m str yes }
        use_backend sockets if is_socket { path_beg /live } { hdr(host) -i chat.test }
        acl is_office src vpn.invalid
        use_backend billing if is_office
      backend billing
        server a ${tcp} ssl verify required ca-file ${theirs}/ca.pem sni str(a) send-proxy
      backend sockets
        option httpchk GET /health
        server a ${tcp} check inter 10ms\n server b ${tcp} check addr 127.0.0.1 inter 10ms`),
  });
  const { result } = await measured(HELD_OR_LATE, 'battle test.yaml --save-configs', LOAD, { cwd });
  assert.deepEqual(
    result.trials.map(({ messages }) => messages.answered),
    [40, 40],
  );
  assert.match(result.configs[0].text, /\{\{port\}\}.*opensesame/);
  production.assertUntouched();
});

test('--against shows what has changed in an included file', needs('nginx', 'git'), async (t) => {
  const production = await decoy(t);
  const cwd = nginxFolder(t, production);
  commitAll(cwd);
  const battle = `battle --config nginx.conf --against HEAD ${LOAD}`;

  writeFileSync(join(cwd, 'upgrade.inc'), `${SNIPPET}error_log ${production.folder}/debug.log debug;`);
  const { stdout } = await wsbattle(battle, { cwd });
  assert.match(stdout, /Differs\s+error_log: error in nginx\.conf@HEAD; error, debug in\s+nginx\.conf/);

  writeFileSync(join(cwd, 'upgrade.inc'), SNIPPET.replace(UPGRADE, ''));
  const { result } = await measured(FAILED_OR_LATE, battle, { cwd });
  assert.deepEqual(answeredBy(result), { 'nginx.conf@HEAD': 40, 'nginx.conf': 0 });
  assert.equal(result.plan.control, 'nginx.conf@HEAD');
  assert.notEqual(result.configs[0].sha256, result.configs[1].sha256);
  await refused(/no commit "nowhere"/, 'battle --config nginx.conf --against nowhere', { cwd });
  production.assertUntouched();
});

test("a proxy's complaint about its config does not give a secret away", needs('nginx'), async (t) => {
  const { tcp } = await decoy(t);
  const cwd = folderWith(t, {
    site: `server { listen ${tcp}; location / { allow ${SECRET}; proxy_pass http://${tcp}; } }`,
  });
  const { stdout, code } = await wsbattle('battle --config site --json', LOAD, { cwd });
  assert.notEqual(code, 0);
  assert.match(stdout, /invalid parameter \S+ in site:1\b/);
  assert.ok(!stdout.includes(SECRET));
});

test('a config that has too few worker_connections is told so', needs('nginx'), async (t) => {
  const cwd = folderWith(t, {
    small: `events { worker_connections 64; } http { server { location / { ${UPGRADE}
      proxy_set_header Connection upgrade; proxy_http_version 1.1; proxy_pass http://127.0.0.1:1; } } }`,
  });
  const held = (code, amount) => measured(code, `battle --config small -A ${amount} -C 2 -W 1 --hold 0`, { cwd });
  assertFindings((await held(FAILED_OR_LATE, 60)).result, { has: 'config-full' });
  assertFindings((await held(HELD_OR_LATE, 20)).result, { lacks: 'config-full' });
});

test('with as many backends as servers, a killed one is one server, and is checked', needs('haproxy'), async (t) => {
  const config = (option, check) => `defaults\n mode http\n timeout connect 5s\n timeout client 30s\n timeout server 30s
    listen app\n bind 127.0.0.1:1\n balance leastconn\n ${option}
    server a 127.0.0.1:2 ${check}\n server b 127.0.0.1:3 ${check}`;
  const cwd = folderWith(t, {
    redispatching: config('option redispatch', ''),
    checking: config('retries 0', 'check inter 100ms fall 2 addr 127.0.0.1 port 4'),
    tracking: `${config('retries 0', '').replace(/server (.) \S+/g, '$& track checks/$1')}
      backend checks\n default-server check inter 100ms fall 2\n server a 127.0.0.1:2\n server b 127.0.0.1:3`,
    backed: config('option redispatch', '').replace(':2', ':2 backup').replace(':3', ':3 check inter 100ms fall 2'),
  });
  const drill =
    '-A 20 -W 1 --interval 100ms --duration 2s --reconnect 100ms..200ms --at 200ms:kill-backend --backends 2';
  const { result } = await measured(
    HELD_OR_LATE,
    'battle --config redispatching --config checking --config tracking --config backed',
    drill,
    { cwd },
  );
  for (const { target, connections } of result.trials)
    assert.deepEqual(
      [connections.dropped, connections.reconnected],
      Array(2).fill(target.includes('backed') ? 20 : 10),
      target,
    );
});

const datagramsReceived = () => Number(/^Udp: (\d+)/m.exec(readProc('net/snmp'))[1]);

test(
  "HAProxy's log is received, and a config's own workers are pointed out",
  needsLinux('haproxy', 'nginx'),
  async (t) => {
    const production = await decoy(t);
    const { tcp, udp } = production;
    const site = `server { listen ${tcp}; location / { ${UPGRADE} proxy_set_header Connection upgrade;
    proxy_http_version 1.1; proxy_pass http://${tcp}; } }`;
    const cwd = folderWith(t, {
      three: `global\n nbthread 3\nlisten app\n mode http\n log ${udp} local0\n option httplog\n bind ${tcp}\n server a ${tcp}`,
      one: `events {} http { ${site} }`,
    });
    const before = datagramsReceived();
    const { result } = await measured(HELD_OR_LATE, 'battle --config three --config one --proxy-workers 2', LOAD, {
      cwd,
    });
    assert.ok(datagramsReceived() - before >= 20);
    assertFindings(result.trials[0], { has: 'more-processes', lacks: 'fewer-workers' });
    assertFindings(result.trials[1], { has: 'fewer-workers', lacks: 'more-processes' });
    production.assertUntouched();
  },
);

test('an nginx from before 1.19.5 gets neither -e nor ssl_conf_command', needs('nginx'), async (t) => {
  const cwd = folderWith(t, {
    // It refuses what 1.18 does, and is otherwise the nginx that is installed.
    old: `#!/bin/sh
      case " $* " in *' -v '*) echo 'nginx version: nginx/1.18.0'; exit;; *' -e '*) exit 1;; esac
      ! grep ssl_conf_command nginx.conf && exec '${findProgram('nginx')}' -e stderr "$@"`,
    's.yaml': 'proxies: [{ name: old, use: nginx, binary: ./old }]',
  });
  chmodSync(join(cwd, 'old'), 0o755);
  const { result } = await measured(HELD_OR_LATE, 'battle s.yaml --tls', LOAD, { cwd });
  assert.deepEqual(answeredBy(result), { old: 40 });
});
