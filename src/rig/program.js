import { hash } from 'node:crypto';
import { mkdirSync, writeFileSync } from 'node:fs';
import { constants } from 'node:os';
import { basename, join, resolve } from 'node:path';
import Mustache from 'mustache';
import { blame, MeasureError } from '../base/errors.js';
import { didYouMean } from '../base/nearest.js';
import { CONFIGS_FOLDER } from '../base/package.js';
import { Child } from '../host/child.js';
import { findProgram, installHint, versionPrintedBy } from '../host/programs.js';

/** @import { Program } from '../plan/proxy-spec.js' */

/** @param {string} template @param {object} view */
const render = (template, view) => Mustache.render(template, view, {}, { escape: String });

/** @param {Program} program */
const homeOf = (program) => ({ home: resolve(CONFIGS_FOLDER, program.home) });

/** @param {Program} program */
const signalOf = ({ reload }) => reload.slice(0, 1).find((word) => word in constants.signals);

/** @param {Program} program */
export const nameOf = (program) =>
  basename(
    program.command[0] === 'node' && homeOf(program).home.startsWith(CONFIGS_FOLDER)
      ? program.home
      : program.command[0],
  );

/**
 * Mustache renders a misspelt name as nothing, which could leave a config valid and wrong.
 * @param {ReturnType<typeof Mustache.parse>} tokens
 * @param {string} template
 * @param {string[]} known
 */
function checkNames(tokens, template, known) {
  for (const [type, name, offset, , inner] of tokens) {
    const isOptionalVar = name.startsWith('vars.') && (type === '#' || type === '^');
    if (['name', '&', '#', '^'].includes(type) && !known.includes(name) && !isOptionalVar) {
      throw new Error(
        `line ${template.slice(0, offset).split('\n').length}: there is no {{${name}}}${didYouMean(name, known)}`,
      );
    }
    if (Array.isArray(inner)) checkNames(inner, template, isOptionalVar ? [...known, name] : known);
  }
}

/**
 * Checks a program's templates, and looks for it on this machine.
 * @param {Program} program
 * @param {string[]} knownNames
 * @returns {Promise<{ missing: string } | { name: string, version: string }>}
 */
export async function inspectProgram(program, knownNames) {
  const names = [...knownNames, ...Object.keys(program.config?.servers ?? {})];
  /** @param {string} where @param {string} template */
  const check = (where, template) => blame(where, () => checkNames(Mustache.parse(template), template, names));
  if (program.config) check(program.config.file, program.config.text);
  for (const word of [...program.command, ...program.reload, ...Object.values(program.env)])
    check(`the command of ${nameOf(program)}`, String(word));
  const path = findProgram(render(program.command[0], homeOf(program)));
  if (!path) return { missing: `${program.command[0]} was not found; ${installHint(program.install)}` };
  const args = program.versionArgs.map((word) => render(word, homeOf(program)));
  return { name: nameOf(program), version: args.length > 0 ? await versionPrintedBy([path, ...args]) : 'unknown' };
}

/**
 * Turns the lines that a program names in the copy of a deployed config into the user's, which each has as a comment.
 * @param {string} message
 * @param {{ file: string, text: string }} copy
 */
export function withUsersLines(message, { file, text }) {
  const lines = text.split('\n');
  return message.replace(/[^\s[]+:(\d+)/g, (place, number) =>
    place.endsWith(`${file}:${number}`) ? (/.* # (.*)/.exec(lines[number - 1] ?? '')?.[1] ?? place) : place,
  );
}

/**
 * Sets a program up in a new folder, which is its working directory and holds its config and files.
 * @param {Program} program
 * @param {{ folder: string, view: object, files: Record<string, string | Buffer>, cpus?: number[] }} setting
 */
export function prepareProgram(program, { folder, view, files, cpus }) {
  const template = program.config;
  const file = template?.file;
  const fullView = { ...view, ...homeOf(program), folder, config: file, json: file?.endsWith('.json') };
  const home = template?.home ?? fullView.home;
  const text = template && render(template.text, { ...fullView, home });
  mkdirSync(folder);
  for (const [name, content] of Object.entries({ ...files, ...template?.files, ...(file && { [file]: text }) }))
    writeFileSync(join(folder, name), content ?? '');
  const env = Object.fromEntries(
    Object.entries(program.env).map(([key, value]) => [key, render(String(value), fullView)]),
  );
  /** @param {string[]} command */
  function start(command) {
    const [name, ...args] = command.map((word) => render(word, fullView));
    // An argument that a section has left empty is meant to be absent.
    return new Child([findProgram(name) ?? name, ...args.filter(Boolean)], { cwd: folder, env, cpus });
  }
  const signal = signalOf(program);
  /** @param {Child} child */
  async function reload(child) {
    if (signal) return process.kill(child.pid, signal);
    const command = start(program.reload);
    await command.ended;
    if (!command.hasQuit) throw new MeasureError(command.explain('its command'));
  }
  return {
    launch: () => start(program.command),
    reload: program.reload[0] === 'restart' ? undefined : reload,
    forksOnReload: signal !== undefined,
    config: template && {
      file: template.file,
      sha256: hash('sha256', template.text),
      text: String(text).replaceAll(folder, '{{folder}}').replaceAll(home, '{{home}}'),
      isBuiltIn: template.isBuiltIn,
      ...template.described,
    },
  };
}
