import { lookUpIn, named, oneOf } from '../statement.js';

/** Safe, and their values shape performance and are no secrets. */
const isTuning = oneOf(`maxconn maxconnrate maxsessrate maxsslconn maxsslrate maxpipes nbthread tune.* nosplice
  busy-polling hard-stop-after ssl-default-bind-* mode balance hash-type hash-balance-factor retries retry-on backlog
  fullconn http-reuse rate-limit compression timeout`);
const isHarmless = oneOf(`acl use_backend default_backend use-server redirect cookie capture declare stick log-format*
  error-log-format log-tag log-send-hostname unique-id-format unique-id-header monitor-uri monitor description id
  enabled disabled errorloc* errorfiles force-persist ignore-persist http-send-name-header node spread-checks
  ssl-default-server-* ssl-server-verify total-max-size max-age max-object-size process-vary dynamic-cookie-key`);

/** @param {string} keyword */
export const isKept = (keyword) => isTuning(keyword) || isHarmless(keyword);

export const isSafeOption = oneOf(`httplog httpslog tcplog dontlognull dontlog-normal logasap log-separate-errors
  log-health-checks forwardfor forwarded originalto http-server-close httpclose http-keep-alive http-pretend-keepalive
  http-buffer-request http-no-delay http-ignore-probes redispatch abortonclose contstats socket-stats nolinger tcpka
  clitcpka srvtcpka splice-* tcp-smart-* allbackups persist prefer-last-server independent-streams checkcache
  accept-invalid-http-* idle-close-on-response h1-case-adjust-* disable-h2-upgrade http-use-htx`);

/** Not set-dst, do-resolve, Lua or agents, which all choose an address. */
export const isSafeAction = oneOf(`allow accept deny reject tarpit auth redirect return silent-drop capture add-header
  set-header del-header replace-header replace-value replace-path replace-pathq replace-uri set-path set-pathq set-query
  set-uri set-method set-status set-var set-var-fmt unset-var set-log-level set-nice set-timeout set-src track-sc* sc-*
  cache-use cache-store normalize-uri wait-for-body strict-mode set-priority-*`);

export const whyLeftOut = lookUpIn({
  'daemon master-worker mworker-max-reloads user group uid gid chroot pidfile quiet set-dumpable':
    'wsbattle runs the process',
  'cpu-map ulimit-n strict-limits unix-bind source localpeer': 'it belongs to the machine',
  'ca-base crt-base ssl-dh-param-file ssl-load-extra-*': "the trial's own certificate is used",
  'server-state-* load-server-state-from-file': 'a trial starts afresh',
  stats: 'it would open a socket or a page of its own',
  'http-check tcp-check external-check httpchk *-check *-chk': "the backend does not answer the application's checks",
  'resolvers mailers email-alert peers': 'no other machine is reached',
});

/** Server options that the backend cannot answer. */
export const isUnspoken = oneOf('ssl send-proxy* proto');

/** @typedef {(option: string) => { argCount: number, isKept: boolean, isCheck?: boolean } | undefined} OptionTable */

/** @type {OptionTable} */
export const bindOption = lookUpIn({
  'ssl no-sslv3 no-tlsv1* force-tlsv1* no-tls-tickets allow-0rtt prefer-client-ciphers defer-accept tfo': {
    argCount: 0,
    isKept: true,
  },
  'alpn npn backlog maxconn ciphers ciphersuites curves ecdhe ssl-min-ver ssl-max-ver name nice proto': {
    argCount: 1,
    isKept: true,
  },
  'v4v6 v6only transparent strict-sni': { argCount: 0, isKept: false },
  'crt crt-list tls-ticket-keys interface namespace process thread mode user group': { argCount: 1, isKept: false },
});

/** @type {OptionTable} */
export const serverOption = lookUpIn({
  'backup disabled enabled non-stick ssl no-ssl send-proxy* no-send-proxy*': { argCount: 0, isKept: true },
  'weight maxconn minconn maxqueue cookie slowstart pool-* max-reuse proto alpn sni': { argCount: 1, isKept: true },
  'check no-check': { argCount: 0, isKept: false, isCheck: true },
  'inter fastinter downinter rise fall track observe on-error on-marked-* error-limit': {
    argCount: 1,
    isKept: false,
    isCheck: true,
  },
  'check-ssl check-send-proxy agent-check': { argCount: 0, isKept: false },
  [`port addr agent-* id source resolvers resolve-* init-addr check-sni check-alpn verify verifyhost ca-file
    crl-file crt`]: {
    argCount: 1,
    isKept: false,
  },
});

/**
 * What a report may say of a line: its name and value, if it shapes performance and holds no secret.
 * @param {string[]} words
 * @returns {string[] | null}
 */
export function haproxySetting(words) {
  const isOff = words[0] === 'no';
  const [keyword, ...args] = isOff ? words.slice(1) : words;
  if (keyword === 'option') return isSafeOption(args[0]) ? [`option ${args[0]}`, isOff ? 'off' : 'on'] : null;
  if (keyword === 'timeout') return [`timeout ${args[0]}`, args[1] ?? ''];
  if (keyword === 'log') return [keyword, isOff ? 'off' : args.slice(1).join(' ') || 'global'];
  if (keyword === 'http-request' && /^(upgrade|connection)$/i.test(args[1])) return [args.slice(0, 2).join(' '), 'on'];
  if (['server', 'default-server', 'bind'].includes(keyword)) {
    const limits = args.flatMap((word, i) => (/^(maxconn|weight|backlog)$/.test(word) ? [word, args[i + 1]] : []));
    return limits.length > 0 ? [keyword, limits.join(' ')] : null;
  }
  return isTuning(keyword) ? [keyword, args.join(' ') || 'on'] : null;
}

/**
 * The threads that a config asks for, if it does.
 * @param {import('../statement.js').Statement[]} sections
 */
export function haproxyWorkers(sections) {
  const lines = named(sections, 'global').flatMap(({ block }) => named(block, 'nbthread'));
  return Number(lines.at(-1)?.words[1]) || undefined;
}
