import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { openScenario } from '../../../src/experiment/open-scenario.js';
import { planBattle } from '../../../src/plan/battle-plan.js';
import { commitAll } from '../../support/git.js';
import { folderWith, needs } from '../../support/wsbattle.js';

const UPGRADE = 'proxy_set_header Upgrade $http_upgrade; proxy_pass http://app:3000;';
const site = (inside = '', location = '/ws/') => `server {\n${inside}\nlocation ${location} { ${UPGRADE} } }`;
const haproxy = (line) => `listen app\n${line}\nbind :80\nserver a app:3000\n`;

/** Plans a battle of the first file. */
function plan(t, files, keys = {}, scenario = 'quick', prepare = () => {}) {
  const folder = folderWith(t);
  const all = Object.entries(typeof files === 'string' ? { main: files } : files);
  for (const [name, content] of all) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    if (typeof content === 'object') symlinkSync(content.link, join(folder, name));
    else writeFileSync(join(folder, name), content);
  }
  prepare(folder);
  return planBattle(openScenario(scenario), { config: join(folder, all[0][0]), ...keys });
}
const hashOf = ({ programs }) => programs[0].config.described.sha256;
const copyOf = ({ targets }) => targets[0].programs[0].config.text;

test('what could leave the trial is refused, with its file and line', (t) => {
  const nginxLines = [
    'proxy_store /tmp/x;',
    'dav_methods PUT;',
    'js_content a.b;',
    'perl_set $a b;',
    'content_by_lua_block { x = "}" }',
    'ssl_conf_command Certificate /x;',
    'otel_exporter { endpoint a:1; }',
    'include missing.conf;',
    'include main;',
    'set $a "\x01";',
  ];
  const haproxyLines = [
    'dispatch app:1',
    'http-request set-dst hdr(x)',
    'tcp-request content do-resolve(txn.a,dns) hdr(x)',
    'http-request lua.x',
    'option transparent',
    'filter spoe config x',
    'server b app:1 socks4 app:2',
    'default-server ssl',
    'program x',
    'ring x',
    '.if defined(X)',
    'acl a src -f /etc/haproxy/missing.lst',
    'http-request set-header a "$TOKEN"',
  ];
  for (const text of [...nginxLines.map((line) => site(line)), ...haproxyLines.map(haproxy)])
    assert.throws(() => plan(t, text), /^UsageError: main:2: /, text);
});

test("none of the user's addresses and paths is in the copy", (t) => {
  const passes = ['http://theirs:1/a', 'http://unix:/theirs:/a', '$theirs', 'http://$theirs:1', 'HTTP://theirs$uri'];
  const nginx = site(`listen theirs:80; listen theirs:81; resolver theirs; set_real_ip_from theirs; root /theirs;
    access_log syslog:server=theirs; error_log /theirs; proxy_temp_path /theirs; proxy_bind theirs;
    ${passes.map((pass, i) => `location /${i} { proxy_pass ${pass}; }`).join('\n')}
    location /php { fastcgi_pass theirs:1; }`);
  const other = `global\nlog theirs local0\nstats socket /theirs\nchroot /theirs\npeers p\npeer a theirs:1
    resolvers r\nnameserver a theirs:53\nlisten app\nbind theirs:80\nbind theirs:81\nsource theirs
    tcp-check connect addr theirs\nserver a "$theirs" check addr theirs agent-addr theirs\nserver-template b 3 theirs:1`;
  for (const text of [nginx, other]) assert.doesNotMatch(copyOf(plan(t, text)), /theirs/);
});

test("production's paths and links lead into the config's folder, and the hash covers all of it", needs('git'), (t) => {
  const files = (comment) => ({
    'nginx.conf': 'events {} http { include /etc/nginx/sites-enabled/*; }',
    'sites-enabled/a': { link: '/etc/nginx/sites-available/a' },
    'sites-available/a': site(`include snippets/b.conf;`),
    'snippets/b.conf': `proxy_read_timeout 77s; # ${comment}`,
  });
  const [one, same, other] = ['a', 'a', 'b'].map((comment) => plan(t, files(comment)));
  assert.match(copyOf(one), /proxy_read_timeout 77s/);
  assert.equal(hashOf(one.targets[0]), hashOf(same.targets[0]));
  assert.notEqual(hashOf(one.targets[0]), hashOf(other.targets[0]));

  const { targets } = plan(t, files('a'), { against: 'HEAD' }, 'quick', commitAll);
  assert.deepEqual(targets.map(hashOf), [hashOf(one.targets[0]), hashOf(one.targets[0])]);
});

test('the Host, path and TLS are found, or the missing flag is named', (t) => {
  const redirect = 'server { listen 80; return 301 https://a.test; }';
  const { points } = plan(t, redirect + site('listen 443 ssl; server_name a.test;'), {}, 'cost');
  assert.deepEqual(
    points.map(({ described, path, tls, load }) => [described.sweep, path, tls.version, load.handshake.headers]),
    ['messages', 'wss-handshakes', 'idle'].map((name) => [name, '/ws/', '1.2', [['Host', 'a.test']]]),
  );
  const two = site('listen 81; server_name a.test; gzip on;') + site('listen 82; server_name b.test; gzip off;');
  assert.throws(() => plan(t, two), /a\.test or b\.test; choose with --header/);
  assert.deepEqual(copyOf(plan(t, two, { header: 'Host: b.test' })).match(/gzip \w+/g), ['gzip off']);
  assert.throws(() => plan(t, site(`location /b { ${UPGRADE} }`)), /\/b or \/ws\/; choose with --path/);
  assert.throws(() => plan(t, site('', '~ ^/ws')), /--path/);
  assert.throws(() => plan(t, site(), { tls: true }), /only without TLS/);
  assert.throws(() => plan(t, site(), { path: 'ws' }), /must start with \//);
  assert.throws(() => plan(t, site(), { against: 'HEAD' }), /--against: git: .*not a git repository/);
});

test('a lone site gets the map that it leans on, unless it has its own', (t) => {
  const uses = site('proxy_set_header Connection $connection_upgrade;');
  for (const text of [uses, `map $a $connection_upgrade {}${uses}`])
    assert.equal(copyOf(plan(t, text)).match(/map \$/g).length, 1);
});
