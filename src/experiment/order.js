/**
 * Targets that run one after another start one further on in each round, so that no drift of the machine favours one.
 * @template T
 * @param {T[]} targets
 * @param {number} round From 1.
 */
export const rotated = (targets, round) => targets.map((_, i) => targets[(i + round - 1) % targets.length]);
