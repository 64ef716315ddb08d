// npm run bench [-- SECTION...]. ROUNDS sets the rounds, and K6 and ARTILLERY name those where they are not on PATH.
import { dataFile, deliveries, heldUsers } from './applications.js';
import { memory, pacing, reports, sampling, soak, soakSteps, startup } from './corners.js';
import { library } from './library.js';
import { clients, servers } from './peers.js';
import { applications, applicationsBusy, applicationsFull } from './requests.js';
import { agreement, cost, gate, planted, same, winners } from './verdicts.js';
import { watching } from './watching.js';

const USUAL = {
  clients,
  applications,
  applicationsBusy,
  applicationsFull,
  deliveries,
  heldUsers,
  dataFile,
  servers,
  memory,
  pacing,
  startup,
  sampling,
  reports,
  watching,
  library,
};
const VERDICTS = { planted, same, winners, agreement, cost, gate };
const SECTIONS = { ...USUAL, ...VERDICTS, soak, soakSteps };
const typed = process.argv.slice(2).flatMap((name) => (name === 'verdicts' ? Object.keys(VERDICTS) : name));
const names = typed.length > 0 ? typed : Object.keys(USUAL);

for (const name of names) {
  if (!SECTIONS[name]) throw new Error(`The sections are verdicts, ${Object.keys(SECTIONS).join(', ')}.`);
  console.log(name);
  console.table(await SECTIONS[name]());
}
