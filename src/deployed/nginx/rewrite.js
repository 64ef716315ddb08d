import { isIP } from 'node:net';
import { lineFrom, slot, unless, when } from '../copy.js';
import { named, notKnownSafe, oneOf, refusal } from '../statement.js';
import { holdsData, holdsDirectives, isKept, mostArguments, whyLeftOut } from './directives.js';
import { splitPass } from './pass.js';
import { listensOf } from './routes.js';
import { writeNginx } from './syntax.js';

/** @import { Listeners, Statement } from '../statement.js' */

/** Every proxy_pass of a copy starts with this. With no resolver, nothing but our own upstreams can follow from it. */
const BACKEND = 'wsbattle_backend';
const TEMPORARY = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((kind) => `${kind}_temp_path temp;\n`);
const isOtherPass = oneOf('fastcgi_pass uwsgi_pass scgi_pass grpc_pass memcached_pass');
const isListenOption = oneOf('default default_server http2 reuseport deferred bind backlog rcvbuf sndbuf so_keepalive');
const isMachineOption = oneOf('ssl ipv6only fastopen accept_filter setfib');
const isServerOption = oneOf('weight max_conns max_fails fail_timeout backup down');

/** @param {string} option */
const keyOf = (option) => option.split('=')[0];

/**
 * @param {Statement} statement
 * @param {string[]} [words]
 */
const directive = (statement, words = statement.words) => lineFrom(statement, `${writeNginx(words)};`);

/**
 * @param {Statement} statement
 * @param {string} inside
 * @param {string[]} [words]
 */
const block = (statement, inside, words = statement.words) =>
  `${lineFrom(statement, `${writeNginx(words)} {`)}${inside}}\n`;

/** Writes the copy of an nginx config. What it does not know, it refuses. */
export class NginxRewriter {
  #source;
  #notes;
  #listeners;
  /** @type {string[]} */
  #upstreams = [];

  /**
   * @param {import('../source.js').Source} source
   * @param {import('../copy.js').Notes} notes
   * @param {Listeners} listeners
   */
  constructor(source, notes, listeners) {
    this.#source = source;
    this.#notes = notes;
    this.#listeners = listeners;
  }

  /** @param {Statement[]} statements */
  rewrite(statements) {
    this.#upstreams = named(statements, 'http')
      .flatMap((http) => named(http.block, 'upstream'))
      .map(({ words }) => words[1]?.toLowerCase());
    const isLoneSite = named(statements, 'events').length === 0;
    return [
      `daemon off;\npid nginx.pid;\n${when('root', 'user root;\n')}`,
      named(statements, 'error_log').length === 0 ? 'error_log error.log;\n' : '',
      isLoneSite ? `events { worker_connections ${slot('sockets')}; }\n` : '',
      named(statements, 'worker_processes').length === 0 && isLoneSite ? `worker_processes ${slot('workers')};\n` : '',
      this.#all(statements, 'main'),
    ].join('');
  }

  /**
   * @param {Statement[]} statements
   * @param {string} context
   * @returns {string}
   */
  #all(statements, context) {
    return statements.map((statement) => this.#one(statement, context)).join('');
  }

  /**
   * @param {Statement} statement
   * @param {string} context
   */
  #one(statement, context) {
    const [name, ...args] = statement.words;
    /** @type {(change: string, words: string[]) => string} */
    const changed = (change, words) => {
      this.#notes.change(statement, change);
      return directive(statement, words);
    };
    if (args.length > (mostArguments(name) ?? args.length))
      throw refusal(statement, `${name} has too many arguments; is its ";" missing?`);
    if (isOtherPass(name)) return changed('answers 502: it carries no WebSocket', ['return', '502']);
    const reason = whyLeftOut(name);
    if (reason) return this.#notes.leaveOut(statement, reason);
    if (statement.block) return this.#block(statement, statement.block);
    if (name === 'listen' && context === 'server') return '';
    switch (name) {
      case 'proxy_pass':
        return changed('goes to the backend', [name, this.#passTarget(statement)]);
      case 'access_log':
      case 'error_log':
        if (args[0] === '/dev/null' || (args[0] === 'off' && name === 'access_log')) return directive(statement);
        return changed("writes in the trial's folder", [name, this.#notes.newName('log'), ...args.slice(1)]);
      case 'root':
      case 'alias':
        return changed('serves no files', [name, 'html/']);
      case 'auth_basic_user_file':
        return directive(statement, [name, this.#notes.carry(statement, this.#source.readOne(args[0], statement))]);
      case 'set_real_ip_from':
        if (isIP(args[0]?.split('/')[0])) return directive(statement);
        return this.#notes.leaveOut(statement, 'no name is looked up');
      case 'ssl_verify_client':
        if (args[0] === 'off') return directive(statement);
        if (args[0]?.startsWith('optional')) return changed('trusts no authority', [name, 'optional_no_ca']);
        throw refusal(statement, "the load has no certificate from production's authority");
      case 'ssl_conf_command':
        if (/^(Options|Ciphersuites|Groups|Curves)$/.test(args[0])) return directive(statement);
        break;
      case 'worker_processes':
        if (args[0] !== 'auto') break;
        this.#notes.change(statement, 'auto becomes --proxy-workers');
        return lineFrom(statement, `${name} ${slot('workers')};`);
    }
    if (!isKept(name)) throw notKnownSafe(statement);
    return directive(statement);
  }

  /**
   * @param {Statement} statement
   * @param {Statement[]} inside
   */
  #block(statement, inside) {
    const [name, label] = statement.words;
    if (holdsData(name)) {
      const nested = inside.find((row) => row.block);
      if (nested) throw refusal(nested, `a ${name} holds no blocks`);
      return block(statement, inside.map((row) => directive(row)).join(''));
    }
    if (!holdsDirectives(name)) throw notKnownSafe(statement);
    if (name === 'server') return this.#server(statement, inside);
    if (name === 'upstream') return block(statement, this.#upstream(inside), [name, this.#upstreamName(label)]);
    const text = this.#all(inside, name);
    if (name !== 'http') return block(statement, text);
    const ours = [
      ...TEMPORARY,
      // The default is on, and under /var.
      named(inside, 'access_log').length === 0 ? 'access_log access.log;\n' : '',
      when('tls', 'ssl_certificate cert.pem;\nssl_certificate_key key.pem;\n'),
    ];
    // It comes last, since some directives of the user's must precede every upstream.
    const upstream = `upstream ${BACKEND} {\n${when('backends', `server ${slot('backend')} max_fails=0;\n`)}}\n`;
    return block(statement, ours.join('') + text + upstream);
  }

  /**
   * A server with no listen would take port 80 of every address, so each is there only together with its own.
   * @param {Statement} server
   * @param {Statement[]} inside
   */
  #server(server, inside) {
    const listens = listensOf(server);
    const { plain, tls } = this.#listeners;
    const chosen = [plain, tls].map((wanted) => listens.find(({ listener }) => listener === wanted));
    if (!chosen.some(Boolean)) return this.#notes.leaveOut(server, 'it is not on the port that takes the load');
    for (const listen of named(inside, 'listen'))
      if (!chosen.some((one) => one?.statement === listen)) this.#notes.leaveOut(listen, 'one port takes the load');
    const text = this.#all(inside, 'server');
    const variants = chosen.map((listen, isTls) => {
      if (!listen) return '';
      const options = listen.options.filter((option) => !isMachineOption(keyOf(option)));
      const unknown = options.map(keyOf).find((key) => !isListenOption(key));
      if (unknown !== undefined) throw notKnownSafe(listen.statement, unknown);
      this.#notes.change(listen.statement, `on the trial's address, in trials ${isTls ? 'with' : 'without'} TLS`);
      const line = `listen ${slot('listen')} ${writeNginx(isTls ? ['ssl', ...options] : options)};`;
      return (isTls ? when : unless)('tls', block(server, lineFrom(listen.statement, line) + text));
    });
    return variants.join('');
  }

  /** @param {string} [name] */
  #upstreamName(name = '') {
    const index = this.#upstreams.indexOf(name.toLowerCase());
    return index === -1 ? BACKEND : `${BACKEND}_${index}`;
  }

  /**
   * @param {Statement[]} inside
   * @returns {string}
   */
  #upstream(inside) {
    const areBackups = named(inside, 'server').map(({ words }) => words.slice(2).includes('backup'));
    let index = 0;
    return inside
      .map((one) =>
        one.words[0] === 'server'
          ? when(this.#notes.portsOfServer(index++, areBackups), this.#upstreamServer(one))
          : this.#one(one, 'upstream'),
      )
      .join('');
  }

  /** @param {Statement} statement */
  #upstreamServer(statement) {
    const options = statement.words.slice(2).filter((option) => option !== 'resolve');
    const unknown = options.map(keyOf).find((key) => !isServerOption(key));
    if (unknown !== undefined) throw notKnownSafe(statement, unknown);
    this.#notes.change(statement, 'is the backend');
    return lineFrom(statement, `server ${slot('backend')} ${writeNginx(options)};`);
  }

  /** @param {Statement} statement */
  #passTarget(statement) {
    const { scheme, authority, uri } = splitPass(statement.words[1]);
    if (!/^(https?:\/\/|\$)/i.test(statement.words[1] ?? ''))
      throw refusal(statement, 'nginx needs http:// before the address of a proxy_pass');
    if (/^[^:]*\$/.test(authority) && this.#upstreams.length > 0)
      throw refusal(statement, 'the upstream is in a variable, so there is no telling whose settings would apply');
    return scheme + this.#upstreamName(authority) + uri;
  }
}
