import net from 'node:net';
import tls from 'node:tls';
import { KEY_EXCHANGE_GROUPS, negotiatedTls } from '../base/tls.js';
import { fill, isTemplate } from '../plan/template.js';
import { fillUrl } from '../plan/url.js';
import { Upgrader, withKey } from './upgrade.js';

/** @import { Handshake } from '../plan/handshake-plan.js' */
/** @import { Values } from '../plan/template.js' */
/** @typedef {{ hostname: string, port: number, servername: string | undefined, request: Buffer }} Endpoint */

/**
 * @typedef {object} Route How to reach one URL.
 * @property {string[][]} families Its addresses, IPv4 apart from IPv6. Empty where each connection looks its host up.
 * @property {string[]} sourceAddresses
 */

/** Every socket of a worker reads into this. */
const READ_BUFFER = Buffer.allocUnsafeSlow(256 * 1024);

/** Node sets these on a copy of the options, which is several times quicker where the keys are there already. */
const SOCKET_OPTIONS = {
  onread: undefined,
  allowHalfOpen: true,
  emitClose: false,
  autoDestroy: true,
  decodeStrings: false,
};

/** Opens the sockets for one URL, and asks for the upgrade on them. */
export class Dialer {
  /** @type {Endpoint | null} Where no placeholder makes it differ between connections. */
  #fixedEndpoint = null;
  /** Which of the route's families is in use. */
  #familyIndex = 0;
  #hasConnected = false;
  #url;
  #route;
  #handshake;
  #upgrader;
  #secureContext;

  /**
   * @param {Handshake} handshake
   * @param {string} url
   * @param {Route} route
   */
  constructor(handshake, url, route) {
    this.#url = url;
    this.#route = route;
    this.#handshake = handshake;
    this.#upgrader = new Upgrader(handshake);
    this.#secureContext = url.startsWith('wss:')
      ? tls.createSecureContext({ ...handshake.tls.context, ecdhCurve: KEY_EXCHANGE_GROUPS })
      : null;
    if (![url, ...handshake.headers.flat(), ...handshake.subprotocols].some(isTemplate))
      this.#fixedEndpoint = this.#endpoint(String);
  }

  /**
   * @param {Values} values
   * @returns {Endpoint}
   */
  #endpoint(values) {
    const { headers, tls: settings } = this.#handshake;
    const url = fillUrl(this.#url, values);
    const hostname = url.hostname.replace(/^\[|\]$/g, '');
    const hostHeader = headers.find(([name]) => /^host$/i.test(name))?.[1];
    const name = settings.servername ?? (hostHeader ? fill(hostHeader, values).replace(/:\d+$|[[\]]/g, '') : hostname);
    return {
      hostname,
      port: Number(url.port || (this.#secureContext ? 443 : 80)),
      servername: net.isIP(name) ? undefined : name,
      request: this.#upgrader.request(url, values),
    };
  }

  /**
   * @param {number} number The connection's place in the whole plan.
   * @param {Values} values
   * @param {string} key
   * @param {{ onRead(chunk: Buffer, length: number): void, write(bytes: Buffer): void }} connection
   */
  dial(number, values, key, connection) {
    const { hostname, port, servername, request } = this.#fixedEndpoint ?? this.#endpoint(values);
    const { families, sourceAddresses } = this.#route;
    const addresses = families[this.#familyIndex] ?? [hostname];
    const onread = {
      buffer: READ_BUFFER,
      callback(/** @type {number} */ length) {
        connection.onRead(READ_BUFFER, length);
        return true;
      },
    };
    const options = {
      host: addresses[number % addresses.length],
      port,
      localAddress: sourceAddresses[Math.floor(number / addresses.length) % sourceAddresses.length],
      onread,
    };
    const secureContext = this.#secureContext;
    const { tls: settings } = this.#handshake;
    const socket = secureContext
      ? tls.connect({ ...options, secureContext, servername, rejectUnauthorized: settings.verify })
      : new net.Socket(/** @type {net.SocketConstructorOpts} */ ({ ...SOCKET_OPTIONS, onread })).connect(options);
    return socket.on(secureContext ? 'secureConnect' : 'connect', () => {
      this.#hasConnected = true;
      socket.setNoDelay(true);
      connection.write(withKey(request, key));
    });
  }

  /** @type {Upgrader['check']} */
  checkAnswer(bytes, length, key, values) {
    return this.#upgrader.check(bytes, length, key, values);
  }

  /** @param {net.Socket} socket */
  describe(socket) {
    return negotiatedTls(socket);
  }

  /**
   * A name such as localhost has addresses of two families, and servers often listen on just one.
   * @param {NodeJS.ErrnoException & { address?: string }} error
   * @returns {boolean} Whether to dial again, now at the other family.
   */
  redials({ syscall, address = '' }) {
    const [first, second] = this.#route.families;
    if (syscall !== 'connect' || !second || !first.includes(address)) return false;
    if (!this.#hasConnected) this.#familyIndex = 1;
    return this.#familyIndex === 1;
  }
}
