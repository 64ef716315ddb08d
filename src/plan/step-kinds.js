import { readdirSync } from 'node:fs';

/**
 * @typedef {object} StepOptions
 * @property {string} [name] What it is timed and counted under.
 * @property {unknown} [expect] A subset of the reply's JSON, or a RegExp.
 */

/**
 * @typedef {object} UserApi What a user's module can do. When a step fails or the run is over, its
 *   promise never settles, and so the pass ends there.
 * @property {Record<string, any>} data `id`, this user's row of --data, and its captures. It lasts from pass to pass.
 * @property {(payload: unknown, options?: StepOptions) => Promise<any>} request Resolves to the reply.
 * @property {(payload: unknown, options?: StepOptions) => Promise<void>} send
 * @property {(pattern: unknown, options?: StepOptions) => Promise<any>} wait Resolves to the pushed message.
 * @property {(leastMs: number, mostMs?: number) => Promise<void>} think
 * @property {(topic: string) => void} join In a setup: this user should get what is published there.
 * @property {(topic: string) => string} stamp A text for the next message to carry, which publishes it there.
 */

/** @typedef {{ resume(outcome?: any): void }} Next What follows a step, unless the pass ends there. */

/**
 * @typedef {object} StepApi The same for a step of a test file, without the promises.
 * @property {(payload: unknown, options: StepOptions, next: Next) => void} request
 * @property {(payload: unknown, options: StepOptions, next: Next) => void} send
 * @property {(pattern: unknown, options: StepOptions, next: Next) => void} wait
 * @property {(leastMs: number, mostMs: number, next: Next) => void} think
 */

/**
 * @typedef {object} StepKind A file in steps/, whose name is the step's key.
 * @property {import('valibot').GenericSchema} schema Of the key's value.
 * @property {'payload' | 'pattern' | ((typed: any) => unknown)} argument How that value is read: with placeholders,
 *   or by a function that gives plain data and throws on a mistake.
 * @property {boolean} [hasReply] It takes `expect` and `capture`.
 * @property {boolean} [readsPushes]
 * @property {(user: StepApi, argument: any, options: StepOptions, next: Next) => void} run
 */

const FOLDER = new URL('./steps/', import.meta.url);

/** @type {Record<string, StepKind>} */
export const STEP_KINDS = Object.fromEntries(
  await Promise.all(
    readdirSync(FOLDER)
      .filter((file) => file.endsWith('.js'))
      .map(async (file) => [file.slice(0, -'.js'.length), (await import(new URL(file, FOLDER).href)).default]),
  ),
);
