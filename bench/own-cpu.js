// Loaded into the command's own process. It writes down that process's share of a core, in the middle of a load.
import { writeFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';

const { OWN_CPU_FILE, OWN_CPU_FROM_MS, OWN_CPU_SPAN_MS } = process.env;

async function measure() {
  await sleep(Number(OWN_CPU_FROM_MS));
  const [before, fromMs] = [process.cpuUsage(), performance.now()];
  await sleep(Number(OWN_CPU_SPAN_MS));
  const { user, system } = process.cpuUsage(before);
  writeFileSync(OWN_CPU_FILE, String((user + system) / 1000 / (performance.now() - fromMs)));
}

measure();
