/** @import { Result } from '../results/schema.js' */

/** The spread of fewer rounds says too little to stop on. */
export const LEAST_ROUNDS = 3;

/**
 * Stopping as soon as the figures look decided would call many differences that are not there. So a look that may
 * stop a run gets a small part of the risk, which shrinks with the rounds: all such looks together add about a
 * third to it. The last look keeps the whole risk, as in a Haybittle-Peto design.
 * @param {number} risk
 * @param {number} roundCount
 */
export const riskAtEarlyLook = (risk, roundCount) => risk / (3 * roundCount);

/**
 * A run that is under way, or that someone stopped on seeing its figures, has not had its last look.
 * @param {Result} result
 */
export const isEarlyLook = ({ plan, complete }) => plan.autoRepeat && !complete;
