import { messageOf, UsageError } from '../base/errors.js';
import { counted, formatCount } from '../base/quantity.js';
import { hostAndPort } from '../host/addresses.js';
import { conduct } from '../load/conduct.js';
import { Crew } from '../load/crew.js';
import { isDirect } from '../plan/proxy-spec.js';
import { expectedPeak } from '../plan/schedule.js';
import { subdivide, WHOLE } from '../plan/split.js';
import { makeTrial } from '../results/trial.js';
import { pinnedTls } from '../rig/certificate.js';

/** @import { Finding, Trial } from '../results/schema.js' */
/** @import { Post, Site } from './site.js' */

/**
 * @typedef {object} Bout One proxy at one point.
 * @property {import('../plan/battle-plan.js').BattlePlan} plan
 * @property {import('../plan/battle-plan.js').BattlePoint} point
 * @property {import('../plan/proxy-spec.js').ProxySpec} spec
 * @property {number} repeat
 * @property {import('../rig/certificate.js').Tls | null} tls
 */

/**
 * @param {Post} post
 * @returns {import('../load/crew.js').Load}
 */
function loadAt({ station, clockAheadMs }) {
  return {
    open: (atEpochMs) => station.step('open', atEpochMs + clockAheadMs),
    send: (atEpochMs) => station.step('send', atEpochMs + clockAheadMs),
    close: (atEpochMs) => station.step('close', atEpochMs + clockAheadMs),
    stop: () => station.step('stop', 0),
    poll: () => station.poll(),
  };
}

/** A fresh backend and proxy, a load through them, and what came of it. */
export class BattleTrial {
  /** @type {Finding[]} */
  findings = [];
  /** @type {{ file: string, text: string }[]} */
  configs = [];
  /** What is being started, to name it should that fail. */
  #starting = 'backend';

  /** @param {Site} site @param {Bout} bout */
  constructor(site, bout) {
    this.site = site;
    this.bout = bout;
    this.hasBackend = !bout.spec.serves && (bout.spec.url === null || bout.plan.backendPort !== null);
    this.cpus = site.placeRoles(bout.point.proxyWorkers, this.hasBackend);
  }

  /** @returns {Promise<string>} The URL to load. */
  async #startRig() {
    const { site, cpus } = this;
    const { plan, point, spec, tls } = this.bout;
    const peakConnections = expectedPeak(point.load).connections;
    const duty = { peakConnections, vars: spec.vars, responseBytes: point.http && point.load.payloadBytes };
    /** @type {import('../rig/view.js').Endpoint[]} */
    let endpoints = [];

    if (this.hasBackend) {
      const address = site.addressFor(site.backend, isDirect(spec) ? site.loads : [site.proxy]);
      const portCount = Math.max(point.backends, Math.ceil(peakConnections / site.proxy.connectionsPerPort));
      const workers = cpus?.backend?.length ?? site.backend.machine.cpus;
      const backendDuty = { ...duty, address, workers, tls: isDirect(spec) ? tls : null, cpus: cpus?.backend };
      const wiring = { backends: [], portCount, fixedPort: plan.backendPort };
      const backend = await site.backend.station.start(
        'backend',
        plan.httpBackend?.programs ?? [],
        backendDuty,
        wiring,
      );
      this.configs.push(...backend.configs.map(({ file, text }) => ({ file: `backend ${file}`, text })));
      endpoints = backend.endpoints;
    }

    this.#starting = 'proxy';
    if (spec.pid !== null) await site.proxy.station.attach(spec.pid);
    if (spec.url !== null) return spec.url;
    if (!isDirect(spec)) {
      const proxyDuty = {
        ...duty,
        address: site.addressFor(site.proxy, site.loads),
        workers: point.proxyWorkers,
        tls,
        cpus: cpus?.proxy,
      };
      const proxy = await site.proxy.station.start('proxy', spec.programs, proxyDuty, {
        backends: endpoints,
        portCount: 1,
        fixedPort: null,
      });
      this.configs.unshift(...proxy.configs);
      endpoints = proxy.endpoints;
      if (proxy.processes > point.proxyWorkers) {
        const message = `Ran ${counted(proxy.processes, 'process', 'processes')} in place of ${point.proxyWorkers}, to fit ${formatCount(peakConnections)} connections under the open-file limit.`;
        this.findings.push({ code: 'more-processes', message });
      }
    }
    return `${tls ? 'wss' : 'ws'}://${hostAndPort(endpoints[0].address, endpoints[0].port)}/`;
  }

  /** @param {string} url */
  async #startLoad(url) {
    const { site } = this;
    const { point, spec, tls } = this.bout;
    const { handshake } = point.load;
    // The certificate is this run's own, so there is nothing to verify.
    const ownTls = tls &&
      spec.url === null && {
        ...handshake.tls,
        verify: false,
        context: { ...handshake.tls.context, ...pinnedTls(tls) },
      };
    const load = {
      ...point.load,
      urls: [url],
      handshake: { ...handshake, tls: /** @type {typeof handshake.tls} */ (ownTls || handshake.tls) },
    };
    const parts = subdivide(WHOLE, site.loads.length);
    this.#starting = 'generator';
    await Promise.all(
      site.loads.map((post, i) =>
        post.station.startLoad(load, parts[i], {
          http: point.http,
          cpus: post === site.proxy ? this.cpus?.generator : undefined,
        }),
      ),
    );
    return load;
  }

  /**
   * @param {import('./observer.js').Observer} observer
   * @returns {Promise<Trial>}
   */
  async run({ signal, onProgress }) {
    const { site, findings, cpus } = this;
    const { spec, point, repeat } = this.bout;
    const identity = { target: spec.name, point: point.described.label, repeat, findings, cpus };
    let load;
    try {
      load = await this.#startLoad(await this.#startRig());
    } catch (error) {
      if (error instanceof UsageError) throw error;
      findings.push({ code: `${this.#starting}-did-not-start`, message: messageOf(error) });
      return makeTrial(identity);
    }

    const broken = new AbortController();
    const stations = [...new Set([site.proxy.station, site.backend.station])];
    /** @param {Parameters<Post['station']['sample']>[0]} moment */
    const sample = (moment) =>
      Promise.all(stations.map((station) => station.sample(moment).catch(() => broken.abort())));
    const measured = await conduct(new Crew(site.loads.map(loadAt)), load, {
      signal: AbortSignal.any([signal, broken.signal]),
      onProgress(progress) {
        onProgress(progress);
        for (const station of stations)
          station.hasFault().then(
            (hasFault) => hasFault && broken.abort(),
            () => broken.abort(),
          );
      },
      onStart: () => sample('start'),
      onWindowBegin: () => sample('beginWindow'),
      onWindowEnd: () => sample('endWindow'),
      onHold: () => sample('notePeak'),
    });
    const proxy = await site.proxy.station.finish('proxy').catch(() => null);
    const backend = await site.backend.station.finish('backend').catch(() => null);
    findings.push(...measured.findings, ...[proxy?.fault, backend?.fault].filter((fault) => fault != null));
    return makeTrial({
      ...identity,
      startedAt: measured.startedAt,
      ...measured.recordings[0],
      proxy: proxy?.usage ?? null,
      backend: backend?.usage ?? null,
      served: backend?.served ? { ...backend.served, byBackend: [] } : null,
      requestLog: proxy?.requestLog ?? null,
    });
  }
}
