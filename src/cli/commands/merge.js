import { mergeShards } from '../../results/merge-shards.js';
import { readResults } from '../../results/read-results.js';
import { judgeAndDeliver } from './report.js';

/**
 * @param {string[]} paths
 * @param {Record<string, any>} options
 */
export default function merge(paths, options) {
  return judgeAndDeliver(mergeShards(paths.flatMap(readResults)), options);
}
