import { epochMs } from '../base/clock.js';
import { MeasureError } from '../base/errors.js';
import { VERSION } from '../base/package.js';
import { placeRoles } from '../host/placement.js';
import { remoteStation } from './ssh.js';
import { Station } from './station.js';

/** @typedef {{ station: Station, isLocal: boolean, address: string | null, clockAheadMs: number } & Awaited<ReturnType<Station['hello']>>} Post */

const LOOPBACK = '127.0.0.1';

/**
 * @param {Station} station
 * @param {import('../plan/hosts.js').Host | null} host
 * @returns {Promise<Post>}
 */
async function greet(station, host) {
  const { version } = await station.hello();
  if (version !== VERSION)
    throw new MeasureError(
      `${host?.destination} has wsbattle ${version} and this machine ${VERSION}; install the same on both`,
    );
  const askedAtEpochMs = epochMs();
  const hello = await station.hello();
  const clockAheadMs = host ? hello.epochMs - (askedAtEpochMs + epochMs()) / 2 : 0;
  return { ...hello, station, isLocal: !host, address: host?.address ?? null, clockAheadMs };
}

/** Where each role of a battle runs. */
export class Site {
  /** @param {Post} proxy @param {Post} backend @param {Post[]} loads */
  constructor(proxy, backend, loads) {
    this.proxy = proxy;
    this.backend = backend;
    this.loads = loads;
    this.posts = [...new Set([...loads, proxy, backend])];
  }

  /**
   * @param {import('../plan/hosts.js').Hosts} hosts
   * @param {{ ssh: string[], remoteCommand: string }} access
   * @param {import('../base/teardown.js').Teardown} teardown
   */
  static async connect(hosts, access, teardown) {
    /** @type {Map<string | undefined, Promise<Post>>} */
    const posts = new Map();
    const wanted = [hosts.proxy, hosts.backend, ...(hosts.load.length > 0 ? hosts.load : [null])];
    for (const host of wanted) {
      if (!posts.has(host?.destination))
        posts.set(
          host?.destination,
          greet(host ? remoteStation(host.destination, access, teardown) : new Station(), host),
        );
    }
    const [proxy, backend, ...loads] = /** @type {Post[]} */ (
      await Promise.all(wanted.map((host) => posts.get(host?.destination)))
    );
    return new Site(proxy, backend, [...new Set(loads)]);
  }

  /** @returns {import('../results/schema.js').Machine[]} */
  describe() {
    /** @param {Post} post */
    const rolesOf = (post) => [
      this.loads.includes(post) && 'load',
      post === this.proxy && 'proxy',
      post === this.backend && 'backend',
    ];
    return this.posts.map((post) => ({ ...post.machine, role: rolesOf(post).filter(Boolean).join(', ') }));
  }

  /**
   * The one address that a listener needs for its callers: loopback, or its end of the SSH connection.
   * @param {Post} listener
   * @param {Post[]} callers
   */
  addressFor(listener, callers) {
    const outsider = callers.find((caller) => caller !== listener);
    if (!outsider) return LOOPBACK;
    const address = listener.address ?? (listener.isLocal ? outsider.ssh.clientAddress : listener.ssh.serverAddress);
    if (!address) throw new MeasureError('A host does not tell its address; name it with --on ROLE=HOST,IP.');
    return address;
  }

  /**
   * CPUs for the roles that share the proxy's machine.
   * @param {number} proxyWorkers
   * @param {boolean} hasBackend
   * @returns {Record<string, number[]> | null}
   */
  placeRoles(proxyWorkers, hasBackend) {
    const sharesWithLoad = this.loads.includes(this.proxy);
    const sharesWithBackend = hasBackend && this.backend === this.proxy;
    const placed = placeRoles(this.proxy.cpus, proxyWorkers);
    if (!placed) return null;
    const { proxy, generator, backend } = placed;
    const rest = [...new Set([...generator, ...backend])];
    return {
      proxy,
      ...(sharesWithLoad && { generator: sharesWithBackend ? generator : rest }),
      ...(sharesWithBackend && { backend: sharesWithLoad ? backend : rest }),
    };
  }

  /** @returns {Promise<unknown>} Why a host is out of reach, if one is. */
  async clear() {
    const outcomes = await Promise.allSettled(this.posts.map(({ station }) => station.clear()));
    return outcomes.find((outcome) => outcome.status === 'rejected')?.reason;
  }
}
