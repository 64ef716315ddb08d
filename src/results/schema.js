import * as v from 'valibot';

import { FORMAT } from './format.js';

const amount = v.pipe(v.number(), v.minValue(0));
const setting = v.union([v.string(), v.number(), v.boolean()]);
const settings = v.record(v.string(), setting);

/**
 * @template {v.GenericSchema} T
 * @param {string} description
 * @param {T} schema
 */
const about = (description, schema) => v.pipe(schema, v.description(description));

/**
 * @template {string} K
 * @param {K[]} names
 */
const amounts = (...names) => /** @type {Record<K, typeof amount>} */ (v.entriesFromList(names, amount));

const hdr = about('HdrHistogram, V2 compressed, in base64. Times are in microseconds.', v.string());
const packedLatency = v.object({ ...amounts('count', 'minMs', 'meanMs', 'maxMs'), hdr });
const latency = v.object({
  ...packedLatency.entries,
  ...amounts('stddevMs', 'p50Ms', 'p90Ms', 'p95Ms', 'p99Ms', 'p999Ms'),
});
const spread = v.object({ ...amounts('count', 'min', 'mean', 'p50', 'p99', 'max'), hdr });

const second = v.object({
  second: about('Whole seconds since the trial began.', amount),
  open: about('The most connections seen open together in this second.', amount),
  leastOpen: about('The fewest.', amount),
  ...amounts('opened', 'dropped', 'reconnected', 'sent', 'answered', 'errors', 'generatorCpuMs'),
  rtt: v.nullable(v.object({ ...packedLatency.entries, ...amounts('p50Ms', 'p99Ms') })),
});

const worker = v.object({
  ...amounts('elapsedMs', 'cpuMs'),
  busyMs: about('Time that its event loop was not waiting.', amount),
  saturatedMs: about('Time in the window with the event loop over 90% busy.', amount),
  saturatedOpeningMs: about('The same before the window, while connections opened.', amount),
  longestStallMs: amount,
});

const usage = v.object({
  ...amounts('elapsedMs', 'cpuMs', 'busiestProcessCpuMs', 'processes', 'idleMemoryBytes', 'peakMemoryBytes'),
  cpuStepMs: about('The smallest change in CPU time that the system shows.', amount),
  memoryKind: v.picklist(['pss', 'rss']),
  isMemoryAlone: about('No page is shared out among other programs that happened to run.', v.boolean()),
  cpuPercent: about('Samples; 100 is one core.', v.nullable(spread)),
  memoryKiB: v.nullable(spread),
  series: v.array(v.object(amounts('atMs', 'cpuPercent', 'memoryBytes'))),
});

const finding = v.object({ code: v.string(), message: v.string() });

const span = v.object({
  ...amounts('count', 'fromMs', 'toMs'),
  inWindow: about('The part of the count that fell within the --duration.', amount),
});

const stepCounts = v.object({
  count: about('How often it ended, well or not, warm-up included.', amount),
  failed: amount,
  doubtful: about('Waits whose message may have been the answer to something else.', amount),
  errors: about('The failures by cause.', v.record(v.string(), amount)),
  example: about('One failure, with secrets blanked.', v.nullable(v.string())),
});

const slices = v.object({
  sliceMs: amount,
  absences: about('When drops may have cut deliveries off, since 1970.', v.array(v.object(amounts('fromMs', 'toMs')))),
  byNumber: about(
    'By when they were published, in slices since 1970.',
    v.record(v.string(), v.object({ ...amounts('received', 'byMembers'), published: v.record(v.string(), amount) })),
  ),
  away: about(
    'By topic: drops of its members, and what dropped users had published.',
    v.record(v.string(), v.object(amounts('drops', 'published'))),
  ),
});

const deliveries = v.object({
  expected: about('Null in a shard, which knows only its own users.', v.nullable(amount)),
  received: about('By members of the topic, each message once.', amount),
  missing: v.nullable(amount),
  cutOff: about('Of those missing, the ones that drops under --reconnect can explain.', v.nullable(amount)),
  duplicated: amount,
  unexpected: about('Received by users that had not joined the topic.', amount),
  moved: about('Times that a user came back, and joined another topic.', amount),
  slices: about('In a shard under --reconnect, what merge needs for cutOff.', v.nullable(slices)),
  clockErrorMs: about(
    "How far off the load machines' clocks may put a time; null where that is unknown.",
    v.nullable(amount),
  ),
  topics: about(
    'By a hash of their name.',
    v.record(v.string(), v.object(amounts('members', 'published', 'byMembers'))),
  ),
});

const connections = v.object({
  ...amounts('attempted', 'opened', 'failed', 'dropped', 'peak'),
  untried: about('Planned and never attempted, since the server had long been silent.', amount),
  warmup: about('Of those opened, the ones that no histogram or rate includes.', amount),
  reconnected: about('Times that a dropped user came back, and was through its setup.', amount),
  stranded: about('Dropped users that --reconnect did not bring back.', amount),
  abandoned: about('Ended early by wsbattle, after replies had timed out.', amount),
});

const messages = v.object({
  ...amounts('sent', 'answered', 'lost', 'unsolicited'),
  warmup: about('Of those sent, the ones that no histogram or rate includes.', amount),
  oneWay: about('Of those sent, the ones that await no reply.', amount),
  untimed: about("Besides those sent: a setup's steps, and a protocol's openings and heartbeats.", amount),
  unclaimed: about('Of the unsolicited, those that no step took, where requests are paired by their order.', amount),
  unplaced: about('Of the lost, those that could not be told from others in flight.', amount),
  stray: about('Of the unsolicited, those that might have been taken for a reply by their order.', amount),
  sharedId: about('Of the answered, those whose id another message in flight had too.', amount),
  guessed: about('Of the answered, those that only their order paired with a reply.', amount),
  lookalikes: about('Of the unsolicited, those that would have passed for a reply had one been due.', amount),
  unacknowledged: about(
    'Waits that ran out: for a first message to be acknowledged, or for the pong before it.',
    amount,
  ),
});

const expected = about(
  'The failures that are the measurement of a drill: drops, the messages that they cost, and tries to reconnect.',
  v.object(amounts('dropped', 'lost', 'failed')),
);
const errors = v.record(v.string(), amount);
const steps = v.record(v.string(), v.object({ ...stepCounts.entries, latency: v.nullable(latency) }));

const stage = v.object({
  users: about('Planned for its end.', amount),
  open: about('The connections that were open at its end.', amount),
  lateReplies: about('Those of its replies that came after its end. Only the last has any.', amount),
  ...amounts('startMs', 'durationMs'),
  connections,
  messages,
  expected,
  errors,
  ...v.entriesFromList(['handshake', 'rtt', 'plannedToReply'], v.nullable(latency)),
  steps,
});

const event = v.object({
  action: v.string(),
  atMs: about("When it was done, from the window's start.", amount),
  trialMs: about("The same on the trial's own clock, which its series have.", amount),
  ...amounts('dropped', 'lost'),
  recoveryMs: about('Until all whom it dropped were back; null where some never were.', v.nullable(amount)),
  peakReconnects: about('The most tries of those users within one second.', amount),
  oldProcesses: about('Workers from before it that were left until the next event, or the end.', v.nullable(amount)),
  oldMemoryBytes: v.nullable(amount),
});

const recording = v.object({
  elapsedMs: amount,
  onlineMs: about('Until the last connection had opened.', amount),
  window: about(
    'The --duration, or else up to the last reply. `drainMs` is how long replies went on after it.',
    v.object(amounts('startMs', 'elapsedMs', 'drainMs')),
  ),
  spans: about(
    'What each rate is made of: a count, and the time in which it came about.',
    v.partial(v.object({ connections: span, messages: span, bytes: span })),
  ),
  peakSpan: about('A time throughout which the peak of connections was open.', v.object(amounts('fromMs', 'toMs'))),
  connections,
  messages,
  expected,
  strayExample: about('A message that answered nothing, with secrets blanked.', v.nullable(v.string())),
  bytes: v.object(amounts('sent', 'received')),
  errors,
  errorDetails: about('One example for each cause.', v.record(v.string(), v.string())),
  handshake: v.nullable(latency),
  rtt: about('Sent to reply.', v.nullable(latency)),
  plannedToReply: v.nullable(latency),
  plannedToSent: v.nullable(latency),
  delivery: about('From a publisher to another user.', v.nullable(latency)),
  deliveries: v.nullable(deliveries),
  outage: about("From a drop to the end of that user's next setup.", v.nullable(latency)),
  steps,
  stages: about('What was counted during each. A reply belongs to the one in which it came.', v.array(stage)),
  negotiated: v.object({
    tlsVersion: v.optional(v.string()),
    cipher: v.optional(v.string()),
    keyExchange: v.optional(v.string()),
    key: v.optional(about("The kind and size of the certificate's key.", v.string())),
    sessions: v.optional(v.literal('resumed')),
    extensions: v.optional(v.string()),
  }),
  workers: v.array(worker),
  series: v.array(second),
});

const requestLog = v.object({
  ...amounts('requests', 'connections', 'bytes'),
  timings: v.record(v.string(), latency),
});

const capacity = v.object({
  rate: about('The highest rate that kept the thresholds; null where none did.', v.nullable(amount)),
  users: about('The same for a search of the number of users.', v.nullable(amount)),
  atLeast: about('The generator, the backend or the search gave out before the target.', v.boolean()),
  steps: v.array(
    v.object({
      rate: v.optional(amount),
      users: v.optional(amount),
      outcome: v.picklist(['held', 'broke', 'limited']),
      cause: v.optional(about('Why it did not hold.', v.string())),
    }),
  ),
});

const served = v.object({
  ...amounts('connections', 'messages'),
  dropped: about("Connections that ended without the user's Close; null where that is unknown.", v.nullable(amount)),
  byBackend: about('The connections at each backend port.', v.array(amount)),
});

const trial = v.object({
  target: v.string(),
  point: about("The label of one of the plan's points.", v.string()),
  repeat: about('Its round.', amount),
  turns: about('How many turns its load came in; 0 where it came in one piece.', amount),
  startedAt: v.string(),
  ...recording.entries,
  events: v.array(event),
  proxy: v.nullable(usage),
  backend: v.nullable(usage),
  served: about("The backend's own counts.", v.nullable(served)),
  requestLog: about("From the proxy's own log, in an HTTP workload.", v.nullable(requestLog)),
  cpus: about('The CPUs given to each role.', v.nullable(v.record(v.string(), v.array(amount)))),
  capacity: v.nullable(capacity),
  findings: v.array(finding),
});

const point = v.object({
  label: v.string(),
  sweep: v.string(),
  values: about('The swept settings at this point.', settings),
  workload: about('All settings that shape the load. Times are in ms, sizes in bytes.', settings),
  metrics: about('What the tables show and the verdicts rank.', v.array(v.string())),
  fitted: about('The rate was lowered to what this machine carries with ease.', v.boolean()),
});

const selector = about('A target, a sweep and settings that pick trials.', settings);
const check = v.object({
  metric: v.string(),
  of: selector,
  over: v.optional(selector),
  above: v.optional(v.number()),
  below: v.optional(v.number()),
});

const plan = v.object({
  command: v.picklist(['run', 'battle']),
  title: v.string(),
  source: about('Where the published figures come from.', v.nullable(v.string())),
  targets: v.array(v.string()),
  control: v.nullable(v.string()),
  bare: about('The targets that are the backend with no proxy before it.', v.array(v.string())),
  repeats: about('The most rounds at any point.', amount),
  autoRepeat: about('Rounds were added until their questions were decided.', v.boolean()),
  paired: about('Trials of one round belong together, and are compared with each other.', v.boolean()),
  points: v.array(point),
  alsoShown: about('Metrics that are shown and not ranked.', v.array(v.string())),
  thresholds: v.array(v.string()),
  published: v.array(v.object({ metric: v.string(), where: selector, values: v.record(v.string(), v.number()) })),
  claims: v.array(v.object({ claim: v.string(), checks: v.array(check) })),
  shard: v.nullable(v.object({ ...amounts('index', 'count'), startAt: v.nullable(v.string()) })),
});

const machine = v.object({
  role: v.string(),
  cpuModel: v.string(),
  ...amounts('cpus', 'memoryBytes'),
  os: v.string(),
  node: v.string(),
});

const config = v.object({
  ...v.entriesFromList(['target', 'point', 'file'], v.string()),
  sha256: about(
    'Of the template or of all the files of a deployed config, which tells whether two runs had the same one.',
    v.string(),
  ),
  text: about("As it ran. Null for a user's own, unless --save-configs asked for it.", v.nullable(v.string())),
  settings: v.optional(about('Those of a deployed config that shape performance.', v.record(v.string(), v.string()))),
  missing: v.optional(about('Its includes that matched no file.', v.array(v.string()))),
});

const verdict = v.object({
  ...v.entriesFromList(['point', 'metric', 'target', 'reference'], v.string()),
  ...v.entriesFromList(['ratio', 'low', 'high'], v.nullable(v.number())),
  call: v.picklist(['better', 'worse', 'same', 'undecided']),
});

export const resultSchema = v.object({
  format: v.literal(FORMAT),
  startedAt: v.string(),
  complete: about('False while the run goes on, and where it was interrupted or lost a host.', v.boolean()),
  plan,
  environment: v.array(machine),
  versions: v.record(v.string(), v.string()),
  configs: v.array(config),
  findings: about('Those that concern no single trial.', v.array(finding)),
  trials: v.array(trial),
  verdicts: about(
    "Each target against each other one; the ratio is the target's figure over the reference's.",
    v.array(verdict),
  ),
  outcome: v.object({ exitCode: amount, summary: v.string() }),
});

/**
 * @typedef {v.InferOutput<typeof packedLatency>} PackedLatency
 * @typedef {v.InferOutput<typeof latency>} Latency
 * @typedef {v.InferOutput<typeof spread>} Spread
 * @typedef {v.InferOutput<typeof second>} Second
 * @typedef {v.InferOutput<typeof worker>} WorkerUse
 * @typedef {v.InferOutput<typeof usage>} Usage
 * @typedef {v.InferOutput<typeof finding>} Finding
 * @typedef {v.InferOutput<typeof span>} Span
 * @typedef {v.InferOutput<typeof stepCounts>} StepCounts
 * @typedef {v.InferOutput<typeof deliveries>} Deliveries
 * @typedef {v.InferOutput<typeof slices>} Slices
 * @typedef {v.InferOutput<typeof stage>} StageRecord
 * @typedef {v.InferOutput<typeof event>} EventRecord
 * @typedef {v.InferOutput<typeof served>} Served
 * @typedef {v.InferOutput<typeof config>} Config
 * @typedef {v.InferOutput<typeof recording>} Recording
 * @typedef {v.InferOutput<typeof requestLog>} RequestLog
 * @typedef {v.InferOutput<typeof capacity>} Capacity
 * @typedef {v.InferOutput<typeof trial>} Trial
 * @typedef {v.InferOutput<typeof point>} Point
 * @typedef {v.InferOutput<typeof selector>} Selector
 * @typedef {v.InferOutput<typeof check>} Check
 * @typedef {v.InferOutput<typeof plan>} ResultPlan
 * @typedef {v.InferOutput<typeof machine>} Machine
 * @typedef {v.InferOutput<typeof resultSchema>} Result
 */
