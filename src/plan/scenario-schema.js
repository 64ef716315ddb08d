import * as v from 'valibot';
import { BATTLE_FLAGS } from './load-flags.js';
import { takesJson } from './settings.js';
import { optional, usersSchema } from './users-file.js';

const text = v.string();
const scalar = v.union([v.string(), v.number(), v.boolean()]);
const oneOrMore = v.union([scalar, v.pipe(v.array(scalar), v.minLength(1, 'the list is empty'))]);
const json = v.union([...scalar.options, v.array(v.any()), v.record(text, v.any())]);
const words = v.union([text, v.array(scalar)]);

// The values are checked by the flags' own parsers, once the shape is known to be right.
const settings = Object.fromEntries(
  Object.entries(BATTLE_FLAGS).map(([name, flag]) => {
    const { help, sweepable, repeatable } = flag;
    const one = takesJson(flag) ? json : scalar;
    return [name, optional(sweepable ? `${help}. A list is swept.` : help, sweepable || repeatable ? oneOrMore : one)];
  }),
);

export const manifestSchema = v.strictObject({
  command: optional('The program and its arguments. It must stay in the foreground.', words),
  template: optional('Its config, a Mustache template.', text),
  env: optional('Environment variables.', v.record(text, scalar)),
  version: optional('Arguments that make the program print its version.', words),
  reload: optional('How it reloads: a signal such as SIGHUP, a command, or restart.', words),
  install: optional(
    'How to get it.',
    v.strictObject({ apt: v.optional(text), brew: v.optional(text), other: v.optional(text) }),
  ),
  scale: optional(
    'Whether its workers are processes, or threads that share one open-file limit.',
    v.picklist(['processes', 'threads']),
  ),
  'files-each': optional('Open files that one connection takes.', v.pipe(v.number(), v.integer(), v.minValue(1))),
  tls: optional('Whether it takes part in trials with TLS.', v.picklist(['also', 'only', 'never'])),
  behind: optional('A second proxy that this one forwards to. Both are sampled.', text),
  serves: optional('It answers HTTP requests itself, with no backend.', v.boolean()),
  vars: optional("Values for {{vars.NAME}} in its template and the backend's.", v.record(text, scalar)),
  'vars-before': optional(
    'By version: more vars for a program older than that.',
    v.record(text, v.record(text, scalar)),
  ),
});

const proxy = v.strictObject({
  name: optional('Its name in reports.', scalar),
  use: optional('A built-in proxy, or a folder with a proxy.yaml, to start from.', text),
  config: optional('An nginx or HAProxy config as it is deployed.', text),
  binary: optional('Another build of the program.', text),
  url: optional('A proxy that is running already.', text),
  pid: optional('Its process, to be sampled.', v.pipe(v.number(), v.integer(), v.minValue(1))),
  ...manifestSchema.entries,
});

const metrics = optional('What the tables show and the verdicts rank.', words);
const sweep = v.strictObject({ ...settings, metrics });
const selector = v.strictObject({
  target: v.optional(scalar),
  sweep: v.optional(text),
  ...v.entriesFromList(Object.keys(BATTLE_FLAGS), v.optional(scalar)),
});

const published = v.strictObject({
  metric: text,
  where: optional('The points that these figures belong to.', selector),
  values: v.pipe(v.record(text, scalar), v.description('By proxy, with units.')),
});

const check = v.strictObject({
  metric: text,
  of: optional('The trials to check: each match must hold.', selector),
  over: optional('Divides by the same trials with these changes.', selector),
  above: v.optional(scalar),
  below: v.optional(scalar),
});

export const scenarioSchema = v.strictObject({
  title: optional('The heading of its reports.', scalar),
  description: v.optional(text),
  source: optional('Where the published figures come from.', text),
  url: optional('What `run` loads. A battle takes its proxies instead.', words),
  users: optional('What each kind of user does.', usersSchema),
  workload: optional('websocket (the default), or http through wrk.', v.picklist(['websocket', 'http'])),
  proxies: optional(
    'Names of built-in proxies, or definitions.',
    v.union([text, v.pipe(v.array(v.union([text, proxy])), v.minLength(1, 'the list is empty'))]),
  ),
  control: optional('The proxy that the others are set against.', scalar),
  repeat: optional('Rounds at each point, or auto.', scalar),
  'time-limit': optional('How long auto may add rounds (default 60s).', scalar),
  'fit-rate': optional('Lower each rate to what this machine and the slowest proxy carry with ease.', v.boolean()),
  threshold: optional('Gates, such as rtt.p99<5ms.', oneOrMore),
  'find-capacity': optional(
    'Search for the highest rate, or number of users, that keeps the thresholds.',
    v.union([v.boolean(), v.picklist(['rate', 'users'])]),
  ),
  backend: optional("Your application's command, in place of the echo backend: node app.js {{port}}.", words),
  'backend-port': optional('A fixed port for the backend, for a running proxy to forward to.', scalar),
  on: optional(
    'The SSH host of each role.',
    v.strictObject({ proxy: v.optional(text), backend: v.optional(text), load: v.optional(oneOrMore) }),
  ),
  'within-cpus': optional('Leave out the points with more proxy workers than the machine has CPUs.', v.boolean()),
  metrics,
  'also-show': optional('Metrics for a further table, which no verdict ranks.', words),
  ...settings,
  sweeps: optional('Named groups of points, each with settings of its own.', v.record(text, sweep)),
  published: v.optional(v.array(published)),
  claims: v.optional(
    v.array(v.strictObject({ claim: text, checks: v.pipe(v.array(check), v.minLength(1, 'the list is empty')) })),
  ),
});

/**
 * @typedef {v.InferOutput<typeof scenarioSchema>} ScenarioData
 * @typedef {v.InferOutput<typeof proxy>} ProxyEntry
 * @typedef {v.InferOutput<typeof manifestSchema>} Manifest
 */
