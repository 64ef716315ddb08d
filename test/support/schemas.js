// npm run schemas writes the published JSON Schemas, and the types made from them, from the ones that wsbattle checks with.
import { writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { toJsonSchema } from '@valibot/to-json-schema';
import { compile } from 'json-schema-to-typescript';
import { scenarioSchema } from '../../src/plan/scenario-schema.js';
import { resultSchema } from '../../src/results/schema.js';

export const SCHEMAS = Object.entries({ scenario: scenarioSchema, result: resultSchema }).map(([name, schema]) => ({
  name,
  path: fileURLToPath(new URL(`../../docs/schemas/${name}.schema.json`, import.meta.url)),
  json: { title: `wsbattle ${name}`, ...toJsonSchema(schema) },
}));

const BANNER = '// Written by `npm run schemas`.';

export const declarationsOf = ({ name, json }) =>
  compile({ ...json, title: name }, name, {
    bannerComment: BANNER,
    additionalProperties: false,
    ignoreMinAndMaxItems: true,
    style: { singleQuote: true, printWidth: 120 },
  });

export const declarationsPath = ({ name }) => fileURLToPath(new URL(`../../types/${name}.d.ts`, import.meta.url));

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for (const { path, json } of SCHEMAS) writeFileSync(path, `${JSON.stringify(json, null, 2)}\n`);
  for (const schema of SCHEMAS) writeFileSync(declarationsPath(schema), await declarationsOf(schema));
}
