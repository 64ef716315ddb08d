// Holds the published types to the source. It is only type-checked, and never run.
import * as library from '../src/index.js';

/** @type {typeof import('./index.js')} */
export const offered = library;

/** @type {(name: keyof typeof library) => keyof typeof import('./index.js')} */
export const isDeclared = (name) => name;

/** @type {(result: import('./index.js').Result) => import('../src/results/schema.js').Result} */
export const isWhole = (result) => result;

/** @type {(user: import('../src/plan/step-kinds.js').UserApi) => import('./index.js').User} */
export const isOffered = (user) => user;

/** @type {(second: import('../src/experiment/observer.js').TrialSecond) => import('./index.js').Second} */
export const isGiven = (second) => second;
