// npm run bench [-- SECTION...]. ROUNDS sets the rounds, and K6 names k6 where it is not on PATH.
import { memory, pacing, reports, sampling, soak, startup } from './corners.js';
import { clients, servers } from './peers.js';

const USUAL = { clients, servers, memory, pacing, startup, sampling, reports };
const SECTIONS = { ...USUAL, soak };
const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(USUAL);

for (const name of names) {
  if (!SECTIONS[name]) throw new Error(`The sections are ${Object.keys(SECTIONS).join(', ')}.`);
  console.log(name);
  console.table(await SECTIONS[name]());
}
