// Runs test files in one process. Starting Node and loading the source takes longer than most unit tests do.
import { resolve } from 'node:path';

for (const path of process.argv.slice(2)) await import(resolve(path));
