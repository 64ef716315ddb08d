import assert from 'node:assert/strict';
import { mkdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { test } from 'node:test';
import { openScenario } from '../../../src/experiment/open-scenario.js';
import { planBattle } from '../../../src/plan/battle-plan.js';
import { configDifferences } from '../../../src/report/sections/config-differences.js';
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
    if (typeof content.link === 'string') symlinkSync(content.link, join(folder, name));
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

test('what nginx would refuse is not hidden by the rewriting of its line', (t) => {
  for (const line of [
    'root /srv\ndeny all;',
    'ssl_certificate a.pem\ngzip on;',
    'location /a { proxy_pass http://a\ngzip on; }',
  ])
    assert.throws(() => plan(t, site(line)), /main:2: .*is its ";" missing/, line);
  assert.throws(() => plan(t, site('location /a { proxy_pass app:1; }')), /main:2: nginx needs http:/);
});

test('configs differ in the route that the load takes, and in lines that are no setting', (t) => {
  const routing = (path, more = '') =>
    `frontend f\nbind :80\n${more}\nuse_backend ws if { path_beg ${path} }\ndefault_backend web
    backend ws\nserver a app:1\nbackend web\nserver a app:2`;
  const differences = (...texts) =>
    configDifferences(
      texts.map((text, i) => {
        const { file, described } = plan(t, text, { path: '/ws/' }).targets[0].programs[0].config;
        return { target: 'ab'[i], file, ...described };
      }),
    );
  assert.deepEqual(differences(routing('/ws/'), routing('/wss/')), [
    "the load's route: backend ws in a; backend web in b",
  ]);
  assert.match(String(differences(routing('/ws/'), routing('/ws/', 'http-request deny'))), /in no setting/);
  assert.deepEqual(differences(routing('/ws/'), routing('/ws/')), []);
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

test('includes are held to their limits, and a cycle is named', (t) => {
  const chainOf = (length) => ({
    main: site('include f1;'),
    ...Object.fromEntries(Array.from({ length }, (_, i) => [`f${i + 1}`, i + 1 < length ? `include f${i + 2};` : ''])),
  });
  plan(t, chainOf(16));
  assert.throws(() => plan(t, chainOf(17)), /f16:1: includes are nested beyond the limit of 16/);
  const cycle = { main: site('include a;'), a: 'include b;', b: '\ninclude /etc/nginx/a;' };
  assert.throws(() => plan(t, cycle), /b:2: a file includes itself: main > a > b > a/);
  assert.throws(() => plan(t, { main: site('include a;'), a: { link: 'b' }, b: { link: 'a' } }), /main:2: a is not in/);

  const repeated = (count, text) => ({ main: site('include a;'.repeat(count)), a: text });
  plan(t, repeated(999, ''));
  assert.throws(() => plan(t, repeated(1000, '')), /main:2: .*limit of 1,000 included files/);
  assert.throws(() => plan(t, repeated(11, `#${'x'.repeat(999_000)}`)), /main:2: .*10 MB in all/);
  assert.throws(() => plan(t, repeated(1, '#'.repeat(1_000_001))), /larger than the limit of 1 MB/);
});

test('CRLF, a byte order mark, UTF-16 and tabs give the same copy', (t) => {
  const nginx = { main: site('include a;\n  add_header A "b\nc";'), a: '# one\n  gzip  on;\n' };
  const other = { main: `# one\n${haproxy('  timeout  tunnel  1h # two')}` };
  const configOf = (files, save) =>
    plan(t, Object.fromEntries(Object.entries(files).map(([name, text]) => [name, save(text)]))).targets[0].programs[0]
      .config;
  const crlf = (text) => text.replaceAll('\n', '\r\n');
  for (const files of [nginx, other]) {
    const clean = configOf(files, String);
    for (const save of [crlf, (text) => `\ufeff${text}`, (text) => Buffer.from(`\ufeff${crlf(text)}`, 'utf16le')])
      assert.deepEqual(configOf(files, save), clean);
    assert.equal(configOf(files, (text) => text.replaceAll('  ', '\t')).text, clean.text);
  }
});

test('TLS to the application is refused on the route, however it is written, and not elsewhere', (t) => {
  const passing = (before, target) => site(before).replace('http://app:3000', target);
  for (const text of [
    passing('set $app https://app;', '$app'),
    `map $host $how { default https; }${passing('', '$how://app')}`,
    passing('listen 443 ssl;', '$scheme://app'),
    haproxy('server b app:1 send-proxy'),
    `defaults\ndefault-server ssl\n${haproxy('')}`,
  ])
    assert.throws(() => plan(t, text), /main:[23]: .*the cost would be wrong/, text);
  assert.match(copyOf(plan(t, passing('set $how http;', '$how://theirs:1/a'))), /proxy_pass http:\/\/\w+\/a;/);
  assert.match(copyOf(plan(t, `${haproxy('')}backend b\nserver b app:1 ssl ca-file /x`)), /ssl verify none/);
});

test('a config that forwards the load to itself is refused, whichever hop looks like the route', (t) => {
  const front = (inside, address) => `server { listen 81; location / { ${inside}\nproxy_pass http://${address}; } }`;
  const plain = 'server { listen 82; location / { proxy_pass http://app; } }';
  const marked = 'proxy_set_header Upgrade $http_upgrade;';
  for (const text of [
    front('', 'localhost') + site(),
    front(marked, '127.0.0.1:82') + plain,
    `upstream own {\nserver unix:/s; }${front('', 'own')}${site('listen unix:/s;')}`,
    'listen first\nserver a abns@second\nbind :80\nlisten ws\nbind abns@second\nserver a app:1',
  ])
    assert.throws(() => plan(t, text), /main:2: .*own ports/, text);
  plan(t, front(marked, 'app:82') + plain);
  plan(t, front('', 'localhost').replace('/ {', '/admin {') + site());
});

test('no name in a test of an address is left to look up', (t) => {
  const lines = 'acl a src 10.0.0.0/8 theirs.test\nhttp-request deny if { dst theirs.test } { hdr(host) kept.test }';
  const copy = copyOf(plan(t, haproxy(lines)));
  assert.doesNotMatch(copy, /theirs/);
  assert.match(copy, /src 10\.0\.0\.0\/8 [\s\S]* kept\.test/);
});
