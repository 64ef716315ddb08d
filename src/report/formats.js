/** @import { Result } from '../results/schema.js' */

/** @type {Record<string, (result: Result) => Promise<string>>} By file extension. Each is loaded when it is asked for. */
export const FORMATS = {
  json: async (result) => (await import('./json.js')).renderJson(result, 2),
  md: async (result) =>
    (await import('./markdown.js')).renderMarkdown((await import('./document.js')).describeResult(result)),
  html: async (result) => (await import('./html/page.js')).renderHtml(result),
  csv: async (result) => (await import('./csv.js')).renderCsv(result),
  xml: async (result) => (await import('./junit.js')).renderJunit(result),
  hlog: async (result) => (await import('./hlog.js')).renderHlog(result),
};
