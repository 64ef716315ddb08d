import type { Result } from './result.js';
import type { Scenario } from './scenario.js';

export type { Result, Scenario };
export type Trial = Result['trials'][number];
export type Verdict = Result['verdicts'][number];
export type Outcome = Result['outcome'];

/** Keys of a scenario that only a battle can use. */
type BattleOnly =
  | 'title'
  | 'description'
  | 'source'
  | 'workload'
  | 'proxies'
  | 'control'
  | 'backend-port'
  | 'on'
  | 'within-cpus'
  | 'fit-rate'
  | 'metrics'
  | 'also-show'
  | 'sweeps'
  | 'published'
  | 'claims'
  | 'tls'
  | 'tls-key'
  | 'tls-version'
  | 'proxy-workers'
  | 'backends'
  | 'turns'
  | 'path'
  | 'keepalive';

/** The long names of `wsbattle run`'s flags. Times need their units, as in `'500ms'`. */
export interface RunKeys extends Omit<Scenario, BattleOnly> {
  /** A test file. The other keys are then laid over it, as flags would be. */
  scenario?: string;
  /** A process tree to sample. */
  pid?: number;
  /** This machine's part of the load, as `'0/4'`. */
  shard?: string;
  'start-at'?: string;
}

export interface BattleKeys extends Scenario {
  /** A built-in scenario or a file. The other keys are then laid over it, as flags would be. */
  scenario?: string;
  sweep?: string | string[];
  /** nginx or HAProxy configs as they are deployed. */
  config?: string | string[];
  /** A git commit, to add each config as it was there. */
  against?: string;
  'save-configs'?: boolean;
  ssh?: string;
  'remote-command'?: string;
}

/** `hdr` is an HdrHistogram of microseconds. Null stands for no samples. */
type Latency = Trial['series'][number]['rtt'];

/** One second of one trial: its entry in `series`, and what only the whole trial has in a result. */
export type Second = Trial['series'][number] &
  Pick<Trial, 'target' | 'point' | 'repeat'> & {
    /** When the first worker's figures for it arrived, as an ISO time. */
    reportedAt: string;
    /** Connections. */
    failed: number;
    dropped: number;
    /** Messages. */
    lost: number;
    bytes: { sent: number; received: number };
    /** `errors`, by cause. */
    causes: Record<string, number>;
    handshake: Latency;
    plannedToReply: Latency;
    delivery: Latency;
    steps: Record<string, { count: number; failed: number; latency: Latency }>;
  };

export interface Observer {
  /** Stops the run, which then resolves with what was measured. */
  signal?: AbortSignal;
  onSecond?: (second: Second) => void;
}

export interface Comparison {
  changes: { target: string; point: string; metric: string; call: Verdict['call'] }[];
  /** A part of 1. */
  tolerance: number;
  notes: string[];
  outcome: Outcome;
}

export interface StepOptions {
  /** What it is timed and counted under. */
  name?: string;
  /** A subset of the reply's JSON, or a RegExp. */
  expect?: unknown;
}

/** What a user's module is called with. A step that fails never settles, and so ends the pass. */
export interface User {
  /** `id`, this user's row of `data`, and its captures. It lasts from pass to pass. */
  data: Record<string, unknown>;
  request<Reply>(payload: unknown, options?: StepOptions): Promise<Reply>;
  send(payload: unknown, options?: StepOptions): Promise<void>;
  wait<Push>(pattern: unknown, options?: StepOptions): Promise<Push>;
  think(leastMs: number, mostMs?: number): Promise<void>;
  join(topic: string): void;
  stamp(topic: string): string;
}

/** Loads servers that are running. A run that fails resolves too: see `outcome`. */
export function run(keys: RunKeys, observer?: Observer): Promise<Result>;

/** Starts a backend and proxies, loads each, and compares them. */
export function battle(keys?: BattleKeys, observer?: Observer): Promise<Result>;

/** Says whether a result is better or worse than an earlier one. Each may be given by its path. */
export function compare(
  base: Result | string,
  next: Result | string,
  options?: { tolerance?: string },
): Promise<Comparison>;

/** Bad keys or files. Nothing was started. */
export class UsageError extends Error {}

/** This machine stands in the way of a measurement. */
export class MeasureError extends Error {}
