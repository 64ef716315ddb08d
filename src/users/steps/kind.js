import { pathToFileURL } from 'node:url';
import { messageOf, UsageError } from '../../base/errors.js';
import { paceOf } from '../../plan/schedule.js';
import { OPENING_STEP, stepsOf } from '../../plan/script.js';
import { redactFor } from '../../plan/secrets.js';
import { STEP_KINDS } from '../../plan/step-kinds.js';
import { compileText, fill } from '../../plan/template.js';
import { loadProtocol } from '../../protocols/protocol.js';
import { Mailbox, stampingFor } from './deliveries.js';
import { ModuleUser, outcomeOf } from './module-user.js';
import { asText } from './patterns.js';
import { compilePayload, compileStep } from './program.js';
import { Session } from './session.js';
import { Walk } from './walk.js';

/** @import { LoadPlan } from '../../plan/load-plan.js' */
/** @import { Role, Script } from '../../plan/script.js' */
/** @import { ProtocolModule } from '../../protocols/protocol.js' */
/** @import { Counter } from '../../results/counter.js' */
/** @import { UserKind } from '../kind.js' */
/** @import { Part, Program } from './session.js' */
/** @typedef {(user: ModuleUser) => unknown} UserFunction */
/** @typedef {{ role: Role, setup: Part['setup'], loop: Program | null, keepsPushes: boolean }} LoadedRole */
/** @typedef {{ script: Script, protocol: ProtocolModule, roles: LoadedRole[] }} LoadedScript */

const MAX_INCOMING_BYTES = 16 * 2 ** 20;
/** Stands in for a protocol that could not be made, and never opens. */
const SPEECHLESS = { open() {}, request() {}, send() {}, receive() {} };

/**
 * @param {Role} role
 * @param {ProtocolModule} protocol
 * @param {LoadPlan['env']} env
 * @param {{ default: UserFunction, setup?: UserFunction } | null} module
 * @returns {LoadedRole}
 */
function compileRole(role, protocol, env, module) {
  const [setup, loop] = [role.setup, role.loop].map((steps) => steps.map((step) => compileStep(step, protocol, env)));
  const topicOf = role.joins === undefined ? null : compileText(role.joins, asText);
  /** @type {Program | null} */
  const walkLoop = loop.length > 0 ? (pass) => new Walk(pass, loop, null).takeStep() : null;
  return {
    role,
    async setup(pass) {
      if (topicOf) pass.join(topicOf((name) => pass.data[name] ?? env[name]));
      await outcomeOf((next) => new Walk(pass, setup, next).takeStep());
      await module?.setup?.(new ModuleUser(pass));
    },
    loop: module ? (pass) => pass.endAfter(module.default(new ModuleUser(pass))) : walkLoop,
    keepsPushes: module !== null || stepsOf(role).some(({ key }) => STEP_KINDS[key].readsPushes),
  };
}

/** @param {Role} role */
const maySend = ({ loop, modulePath }) =>
  modulePath !== null || loop.some(({ key }) => STEP_KINDS[key].argument === 'payload');

/** @param {string} path */
async function loadUserModule(path) {
  const module = await import(pathToFileURL(path).href);
  if (typeof module.default !== 'function') throw new Error('its default export must be an async function (user)');
  return module;
}

/**
 * Loads a script's protocol and modules, and compiles its steps.
 * @param {LoadPlan} plan
 * @param {Script} script
 * @returns {Promise<(counter: Counter, index: number, onFault: (message: string) => void) => UserKind>}
 */
export async function loadScript(plan, script) {
  /** @type {(path: string) => (error: unknown) => never} */
  const refuse = (path) => (error) => {
    throw new UsageError(`${path}: ${redactFor(messageOf(error).split('\n')[0], plan)}`);
  };
  const protocol = await loadProtocol(script.protocol).catch(refuse(script.protocol));
  const roles = await Promise.all(
    script.roles.map(async (role) => {
      const module =
        role.modulePath === null ? null : await loadUserModule(role.modulePath).catch(refuse(role.modulePath));
      return compileRole(role, protocol, plan.env, module);
    }),
  );
  return (counter, index, onFault) => {
    // Otherwise the worker would die, with its counts.
    if (index === 0 && script.roles.some(({ modulePath }) => modulePath !== null))
      process.on('unhandledRejection', (error) =>
        onFault(`A module stopped the run with an error that nothing awaited: ${redactFor(messageOf(error), plan)}.`),
      );
    return new StepKind(plan, { script, protocol, roles }, index, counter, onFault);
  };
}

/**
 * The steps that send or await a message, in the order of their rows.
 * @param {Script} script
 * @param {ProtocolModule} protocol
 * @param {boolean} loops
 */
function stepNames({ roles }, { default: Protocol }, loops) {
  const steps = [...roles.flatMap(({ setup }) => setup), ...roles.flatMap(({ loop }) => (loops ? loop : []))];
  const counted = steps.filter(({ key }) => typeof STEP_KINDS[key].argument === 'string');
  return [...('open' in Protocol.prototype ? [OPENING_STEP] : []), ...counted.map(({ name }) => name)];
}

/**
 * Users that take steps, in a protocol.
 * @implements {UserKind}
 */
class StepKind {
  onlyListens = false;
  maxPayload = MAX_INCOMING_BYTES;
  #script;
  #protocol;
  #env;
  #url;
  #columns;
  #connectOf;
  #stamping;
  /** @type {Map<number, Mailbox>} They outlive their users' connections. */
  #mailboxes = new Map();
  #parts;

  /**
   * @param {LoadPlan} plan
   * @param {LoadedScript} loaded
   * @param {number} index Of the target.
   * @param {Counter} counter
   * @param {(message: string) => void} onFault
   */
  constructor(plan, { script, protocol, roles }, index, counter, onFault) {
    const { data, urls, messages, timeoutMs } = plan;
    const { steps } = counter;
    for (const name of stepNames(script, protocol, messages !== 0)) steps.declare(name);
    this.#script = script;
    this.#env = plan.env;
    this.#protocol = protocol;
    this.#url = urls[index];
    this.#columns = ['id', ...(data?.columns ?? [])];
    this.#connectOf = compilePayload(script.connect ?? undefined, false);
    this.#stamping = script.hasDeliveries ? stampingFor(plan, script, index, counter.deliveries) : null;
    this.#parts = roles.map((loaded) => ({
      ...loaded,
      counter,
      limit: messages ?? Number.POSITIVE_INFINITY,
      isPaced: paceOf(plan, loaded.role) !== null,
      isFeedOwed: !script.roles.some(maySend),
      awaitsGreetings: Boolean(protocol.takesText),
      // Heartbeats are picked out of what the parser gives.
      skipsParser: Boolean(protocol.ignoresBytes) && !plan.heartbeat,
      timeoutMs,
      onFault: (/** @type {string} */ message) =>
        onFault(`The user "${loaded.role.name}" stopped the run: ${message}.`),
    }));
  }

  /** @type {UserKind['address']} */
  address(url, handshake) {
    const { address, subprotocol } = this.#protocol;
    const asksForOwn = subprotocol && handshake.subprotocols.length === 0;
    return {
      url: address?.(url) ?? url,
      handshake: asksForOwn ? { ...handshake, subprotocols: [subprotocol] } : handshake,
    };
  }

  noteUnasked() {}

  /** @param {number} number */
  #mailboxOf(number) {
    const stamping = this.#stamping;
    return stamping && this.#mailboxes.getOrInsertComputed(number, () => new Mailbox(stamping, number));
  }

  /** @type {UserKind['setUp']} */
  setUp(user, connection, { number, values }) {
    const env = this.#env;
    const { match } = this.#script;
    const { default: Protocol } = this.#protocol;
    const [part] = this.#parts.filter(({ role }) => number < role.firstNumber + role.count);
    const data = Object.fromEntries(this.#columns.map((name) => [name, values(name)]));
    const options = {
      connect: this.#connectOf((name) => data[name] ?? env[name]),
      match,
      url: fill(this.#url, values),
    };
    return new Session(user, connection, part, data, {
      mailbox: this.#mailboxOf(number),
      keepsPushes: part.keepsPushes,
      makeProtocol(link) {
        try {
          return new Protocol(link, options);
        } catch (error) {
          part.onFault(`its protocol threw: ${user.quote(messageOf(error))}`);
          return SPEECHLESS;
        }
      },
    });
  }

  /** @type {UserKind['act']} */
  act(_user, _connection, _identity, setup) {
    return /** @type {Session} */ (setup);
  }
}
