// The `users` of a test file: their shape, and the checks that can name a line.
import { resolve } from 'node:path';
import * as v from 'valibot';
import { readBytes } from '../base/files.js';
import { STEP_NAME } from '../base/step-name.js';
import { LOAD_FLAGS, MAX_MESSAGE_BYTES } from './load-flags.js';
import { checkPattern, MOST_STEPS, OPENING_STEP } from './script.js';
import { parseSetting } from './settings.js';
import { STEP_KINDS } from './step-kinds.js';
import { placeholdersWithin } from './template.js';

/** @import { Input, KeyPath } from './input.js' */
/** @import { Step, UserEntry } from './script.js' */

const MOST_USER_KINDS = 100;
const scalar = v.union([v.string(), v.number()]);
const name = v.pipe(v.string(), v.regex(STEP_NAME, 'it takes a letter, then up to 63 letters, digits, _ and -'));

/**
 * @template {v.GenericSchema} T
 * @param {string} description
 * @param {T} schema
 */
export const optional = (description, schema) => v.optional(v.pipe(schema, v.description(description)));

const step = v.strictObject({
  name: optional('What it is timed and counted under.', name),
  ...Object.fromEntries(Object.entries(STEP_KINDS).map(([key, { schema }]) => [key, v.optional(schema)])),
  expect: optional('A subset of the JSON, or a regular expression, that the reply must match.', v.any()),
  capture: optional('Dotted paths into the reply, by the name of their placeholder.', v.record(name, scalar)),
  joins: optional('After this step of its setup, the user should get what is published to this topic.', scalar),
  publishes: optional('The topic whose members should get the {{stamp}} in this message.', scalar),
});
const steps = v.pipe(v.array(step), v.maxLength(MOST_STEPS, `the limit is ${MOST_STEPS} steps`));

const user = v.strictObject({
  name: v.optional(name),
  share: optional(
    'Its weight in the split of the amount (default 1).',
    v.pipe(v.number(), v.gtValue(0, 'it must be above 0')),
  ),
  interval: optional('Starts a pass this often, whether or not the last has ended.', scalar),
  joins: optional('A topic that it is a member of just by connecting.', scalar),
  setup: optional('Steps that run once on each connection.', steps),
  loop: optional('The steps of one pass.', steps),
  module: optional('A module whose default export, async function (user), is one pass.', v.string()),
});

export const usersSchema = v.pipe(
  v.array(user),
  v.minLength(1, 'the list is empty'),
  v.maxLength(MOST_USER_KINDS, `the limit is ${MOST_USER_KINDS} kinds of user`),
);

/**
 * @param {Input<any>} file
 * @param {KeyPath} keys
 * @param {Record<string, any>} typed
 * @param {string} defaultName
 * @returns {Step}
 */
function readStep(file, keys, typed, defaultName) {
  /** @type {(key: string, message: string) => never} */
  const refuse = (key, message) => {
    throw file.mistake([...keys, key], message);
  };
  const [key, second] = Object.keys(typed).filter((own) => Object.hasOwn(STEP_KINDS, own));
  if (!key || second) refuse(second, `a step has exactly one of ${Object.keys(STEP_KINDS).join(', ')}`);
  if (typed[key] === null) refuse(key, `${key} has no value`);
  const { argument, hasReply } = STEP_KINDS[key];
  const { expect, capture = {}, joins, publishes } = typed;
  const isSetup = keys.includes('setup');
  for (const idle of ['expect', 'capture'])
    if (idle in typed && !hasReply) refuse(idle, `${key} has no reply to ${idle}`);
  if (typed.name === OPENING_STEP) refuse('name', `"${OPENING_STEP}" is the name of the protocol's own opening`);
  if (joins !== undefined && !isSetup) refuse('joins', 'joins belongs in setup, before anything is published');
  if (publishes !== undefined && isSetup) refuse('publishes', 'publishes belongs in loop, after all have joined');
  const isStamped = argument === 'payload' && placeholdersWithin(typed[key]).includes('stamp');
  if (isStamped !== (publishes !== undefined))
    refuse(key, 'publishes and a {{stamp}} in the message go together: one says who should get the other');
  for (const own of ['expect', ...(argument === 'pattern' ? [key] : [])])
    if (own in typed) file.at([...keys, own], () => checkPattern(typed[own]));
  const reserved = Object.keys(capture).find((own) => ['id', 'seq', 'uuid', 'stamp'].includes(own));
  if (reserved) refuse('capture', `{{${reserved}}} is built in; capture under another name`);
  return {
    key,
    name: typed.name ?? defaultName,
    place: file.placeOf(keys),
    argument: typeof argument === 'function' ? file.at([...keys, key], () => argument(typed[key])) : typed[key],
    expect,
    capture,
    joins: joins?.toString(),
    publishes: publishes?.toString(),
  };
}

/**
 * @param {Input<any>} file
 * @param {v.InferOutput<typeof usersSchema>} users
 * @returns {UserEntry[]}
 */
export const readUsers = (file, users) =>
  users.map((typed, i) => {
    const keys = ['users', i];
    const { name = `user${i + 1}`, share = 1, interval, module } = typed;
    /** @param {'setup' | 'loop'} part */
    const stepsOf = (part) =>
      (typed[part] ?? []).map((own, j) => readStep(file, [...keys, part, j], own, `${name}-${part}-${j + 1}`));
    if (module && typed.loop) throw file.mistake([...keys, 'loop'], 'module and loop exclude each other');
    if (interval !== undefined && !module && !typed.loop?.length)
      throw file.mistake([...keys, 'interval'], 'interval needs a loop or a module to pace');
    const modulePath = module === undefined ? null : resolve(file.folder, module);
    if (modulePath) file.at([...keys, 'module'], () => readBytes(modulePath, MAX_MESSAGE_BYTES));
    const readInterval = () => Number(parseSetting(LOAD_FLAGS.interval, String(interval), ''));
    return {
      name,
      share,
      typed,
      place: file.placeOf(keys),
      intervalMs: interval === undefined ? null : file.at([...keys, 'interval'], readInterval),
      joins: typed.joins?.toString(),
      setup: stepsOf('setup'),
      loop: stepsOf('loop'),
      modulePath,
    };
  });
