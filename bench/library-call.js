// NAME ARGUMENTS: calls one function of the library with a JSON list of arguments, and prints what it resolves to.
import { battle, compare, run } from '../src/index.js';

const [name, args] = process.argv.slice(2);
const value = await { battle, compare, run }[name](...JSON.parse(args));
console.log(JSON.stringify(value));
process.exitCode = value.outcome?.exitCode ?? 0;
