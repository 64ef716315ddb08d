import { renderJson } from '../json.js';

/** @param {import('../../results/schema.js').Result} result */
export default (result) => renderJson(result, 2);
