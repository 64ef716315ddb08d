import net from 'node:net';
import tls from 'node:tls';
import { KEY_EXCHANGE_GROUPS } from '../base/tls.js';
import { fill, isTemplate } from '../plan/template.js';
import { fillUrl } from '../plan/url.js';
import { Upgrader } from './upgrade.js';

/** @import { LoadPlan } from '../plan/load-plan.js' */
/** @import { Values } from '../plan/template.js' */
/** @import { Route } from './routes.js' */
/** @typedef {{ hostname: string, port: number, servername: string | undefined, request: Buffer }} Endpoint */

/** Every socket of a worker reads into this, so nothing in it outlasts a read callback. */
export const READ_BUFFER = Buffer.allocUnsafeSlow(256 * 1024);

/** Node sets these on a copy of the options, which is several times quicker where the keys are there already. */
const SOCKET_OPTIONS = {
  onread: undefined,
  allowHalfOpen: true,
  emitClose: false,
  autoDestroy: true,
  decodeStrings: false,
};

/** Opens the sockets for one URL. */
export class Dialer {
  /** @type {Endpoint | null} */
  #fixedEndpoint = null;
  /** Which of the route's families is in use. */
  #familyIndex = 0;
  hasConnected = false;

  /**
   * @param {LoadPlan} plan
   * @param {string} url
   * @param {Route} route
   */
  constructor({ handshake }, url, route) {
    this.url = url;
    this.route = route;
    this.handshake = handshake;
    this.upgrader = new Upgrader(handshake);
    this.secureContext = url.startsWith('wss:')
      ? tls.createSecureContext({ ...handshake.tls.context, ecdhCurve: KEY_EXCHANGE_GROUPS })
      : null;
    this.connectEvent = this.secureContext ? 'secureConnect' : 'connect';
    if (![url, ...handshake.headers.flat(), ...handshake.subprotocols].some(isTemplate))
      this.#fixedEndpoint = this.endpoint(String);
  }

  /**
   * @param {Values} values
   * @returns {Endpoint}
   */
  endpoint(values) {
    if (this.#fixedEndpoint) return this.#fixedEndpoint;
    const url = fillUrl(this.url, values);
    const hostname = url.hostname.replace(/^\[|\]$/g, '');
    const hostHeader = this.handshake.headers.find(([name]) => /^host$/i.test(name))?.[1];
    const name =
      this.handshake.tls.servername ?? (hostHeader ? fill(hostHeader, values).replace(/:\d+$|[[\]]/g, '') : hostname);
    return {
      hostname,
      port: Number(url.port || (this.secureContext ? 443 : 80)),
      servername: net.isIP(name) ? undefined : name,
      request: this.upgrader.request(url, values),
    };
  }

  /**
   * @param {Endpoint} endpoint
   * @param {number} number The connection's place in the whole plan.
   * @param {(byteCount: number) => boolean} onRead
   */
  dial({ hostname, port, servername }, number, onRead) {
    const { families, sourceAddresses } = this.route;
    const addresses = families[this.#familyIndex] ?? [hostname];
    const options = {
      host: addresses[number % addresses.length],
      port,
      localAddress: sourceAddresses[Math.floor(number / addresses.length) % sourceAddresses.length],
      onread: { buffer: READ_BUFFER, callback: onRead },
    };
    const { secureContext } = this;
    return secureContext
      ? tls.connect({ ...options, secureContext, servername, rejectUnauthorized: this.handshake.tls.verify })
      : new net.Socket(
          /** @type {net.SocketConstructorOpts} */ ({ ...SOCKET_OPTIONS, onread: options.onread }),
        ).connect(options);
  }

  /**
   * A name such as localhost has addresses of two families, and servers often listen on just one.
   * @param {NodeJS.ErrnoException & { address?: string }} error
   * @returns {boolean} Whether to dial again, now at the other family.
   */
  switchesFamily({ syscall, address = '' }) {
    const [first, second] = this.route.families;
    if (syscall !== 'connect' || !second || !first.includes(address)) return false;
    if (!this.hasConnected) this.#familyIndex = 1;
    return this.#familyIndex === 1;
  }
}
