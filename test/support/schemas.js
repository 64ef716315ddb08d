// npm run schemas writes the published JSON Schemas from the ones that wsbattle checks with.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { toJsonSchema } from '@valibot/to-json-schema';
import { scenarioSchema } from '../../src/plan/scenario-schema.js';
import { resultSchema } from '../../src/results/schema.js';

export const SCHEMAS = Object.entries({ scenario: scenarioSchema, result: resultSchema }).map(([name, schema]) => ({
  name,
  path: fileURLToPath(new URL(`../../docs/schemas/${name}.schema.json`, import.meta.url)),
  json: { title: `wsbattle ${name}`, ...toJsonSchema(schema) },
}));

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { path, json } of SCHEMAS) writeFileSync(path, `${JSON.stringify(json, null, 2)}\n`);
}
