import { lineFrom, slot, unless, when } from '../copy.js';
import { notKnownSafe, oneOf, refusal } from '../statement.js';
import { withoutHostNames } from './host-names.js';
import {
  bindOption,
  haproxyWorkers,
  isKept,
  isSafeAction,
  isSafeOption,
  serverOption,
  whyLeftOut,
} from './keywords.js';
import { writeHaproxy } from './syntax.js';

/** @import { Listeners, Statement } from '../statement.js' */

const isKeptSection = oneOf('global defaults frontend backend listen userlist cache http-errors');
const isRule = oneOf('http-request http-response http-after-response tcp-request tcp-response');
const isWithdrawn = oneOf('reqadd reqrep reqirep reqdel reqidel reqdeny reqideny rspadd rsprep rspirep rspdel rspidel');
/** In a rule that answers by itself, a path follows each of these. */
const isFileOption = oneOf('file lf-file errorfile');

const MAX_TEMPLATE_SERVERS = 1000;

/** @param {Statement} statement A server-template, whose third word is a count or a range. */
function templateNumbers(statement) {
  const [, first = 1, last] = /^(?:(\d+)-)?(\d+)$/.exec(statement.words[2]) ?? [];
  const length = Number(last) - Number(first) + 1;
  if (length >= 1 && length <= MAX_TEMPLATE_SERVERS) return Array.from({ length }, (_, i) => Number(first) + i);
  throw refusal(statement, 'a server-template may have from 1 to 1,000 servers');
}

/**
 * Those that a line declares, if any.
 * @param {Statement} statement
 */
function serverNames(statement) {
  const [keyword, name] = statement.words;
  if (keyword === 'server-template') return templateNumbers(statement).map((number) => name + number);
  if (keyword !== 'server') return [];
  if (!name) throw refusal(statement, 'a server needs a name and an address');
  return [name];
}

/** Writes the copy of an HAProxy config. What it does not know, it refuses. */
export class HaproxyRewriter {
  #source;
  #notes;
  #listeners;

  /**
   * @param {import('../source.js').Source} source
   * @param {import('../copy.js').Notes} notes
   * @param {Listeners} listeners
   */
  constructor(source, notes, listeners) {
    this.#source = source;
    this.#notes = notes;
    this.#listeners = listeners;
  }

  /** @param {Statement[]} sections */
  rewrite(sections) {
    const threads = haproxyWorkers(sections) ? '' : `nbthread ${slot('askedWorkers')}\n`;
    // Production's maxconn may need more open files than this machine allows.
    const ours = `global\nno strict-limits\n${threads}`;
    return ours + sections.map((section) => this.#section(section)).join('');
  }

  /**
   * @param {Statement} statement
   * @param {string[]} [words]
   */
  #line(statement, words = statement.words) {
    return lineFrom(statement, writeHaproxy(words, statement));
  }

  /** @param {Statement} section */
  #section(section) {
    const [kind, ...args] = section.words;
    const reason = whyLeftOut(kind);
    if (reason) return this.#notes.leaveOut(section, reason);
    if (!isKeptSection(kind)) throw notKnownSafe(section);
    if (args.length > 1 && args.at(-2) !== 'from')
      throw refusal(section, 'HAProxy no longer takes an address after the name; it goes on a bind line');
    const { block = [] } = section;
    const areBackups = block.flatMap((one) => serverNames(one).map(() => one.words.slice(3).includes('backup')));
    let index = 0;
    const lines = block.map((statement) => {
      const names = serverNames(statement);
      if (names.length === 0) return this.#one(statement, kind);
      return names
        .map((name) => when(this.#notes.portsOfServer(index++, areBackups), this.#server(statement, name)))
        .join('');
    });
    return this.#line(section) + lines.join('');
  }

  /**
   * @param {Statement} statement
   * @param {string} section
   */
  #one(statement, section) {
    const { words } = statement;
    const isOff = words[0] === 'no';
    const [keyword = '', ...args] = isOff ? words.slice(1) : words;
    if (section === 'userlist' && ['user', 'group'].includes(keyword)) return this.#line(statement);
    const reason = whyLeftOut(keyword === 'option' ? (args[0] ?? '') : keyword);
    if (reason) return this.#notes.leaveOut(statement, reason);
    if (isOff && !['option', 'log', 'busy-polling'].includes(keyword)) throw notKnownSafe(statement, keyword);
    switch (keyword) {
      case 'bind':
        return this.#bind(statement);
      case 'default-server':
        return lineFrom(statement, `${keyword} ${this.#options(statement, args, serverOption)}`);
      case 'option':
        if (!isSafeOption(args[0])) throw notKnownSafe(statement, args[0]);
        return this.#line(statement);
      case 'log':
        if (isOff || args[0] === 'global') return this.#line(statement);
        this.#notes.change(statement, "goes to the trial's own syslog socket");
        return lineFrom(statement, `log ${slot('logSink')} ${writeHaproxy(args.slice(1), statement)}`);
      case 'errorfile':
      case 'http-error':
        return this.#notes.leaveOut(statement, "HAProxy's own error pages are used");
      case 'stick-table':
        if (args.includes('peers')) this.#notes.change(statement, 'has no peers');
        return this.#line(
          statement,
          words.filter((word, i) => word !== 'peers' && words[i - 1] !== 'peers'),
        );
      case 'filter':
        if (!['compression', 'cache'].includes(args[0])) throw notKnownSafe(statement, args[0]);
        return this.#line(statement);
      case 'nbproc':
        if (args[0] === '1') return this.#notes.leaveOut(statement, 'one process is the default');
        throw refusal(statement, 'HAProxy has had no nbproc since 2.5');
    }
    if (isWithdrawn(keyword)) throw refusal(statement, `HAProxy has had no ${keyword} since 2.1`);
    if (isRule(keyword)) {
      if (args[0] === 'use-service' && args[1] === 'prometheus-exporter')
        return this.#notes.leaveOut(statement, 'it would open a page of its own');
      const action = (keyword.startsWith('tcp') ? args[1] : args[0])?.split('(')[0] ?? '';
      if (args[0] !== 'inspect-delay' && !isSafeAction(action)) throw notKnownSafe(statement, action);
    } else if (!isKept(keyword)) throw notKnownSafe(statement);
    const numeric = withoutHostNames(words);
    if (numeric.some((word, i) => word !== words[i])) this.#notes.change(statement, 'looks no name up');
    return this.#line(statement, this.#withFilesCarried({ ...statement, words: numeric }));
  }

  /**
   * Takes along the lists, maps and pages that a line reads.
   * @param {Statement} statement
   */
  #withFilesCarried(statement) {
    const { words } = statement;
    /** @param {string} path */
    const carry = (path) => this.#notes.carry(statement, this.#source.readOne(path, statement));
    const answers = ['return', 'deny', 'tarpit'].includes(words[1]);
    return words.map((word, i) =>
      words[i - 1] === '-f' || (answers && isFileOption(words[i - 1] ?? ''))
        ? carry(word)
        : word.replace(/(?<=,map\w*\()[^,)]+/g, carry),
    );
  }

  /**
   * @param {Statement} statement
   * @param {string[]} words
   * @param {import('./keywords.js').OptionTable} table
   */
  #options(statement, words, table) {
    const kept = [];
    const checks = [];
    const leftOut = new Set();
    for (let i = 0; i < words.length;) {
      const option = table(words[i]);
      if (!option) throw notKnownSafe(statement, words[i]);
      const own = words.slice(i, i + option.argCount + 1);
      if (option.isKept) kept.push(...own);
      else if (option.isCheck) checks.push(...own);
      else leftOut.add(words[i]);
      i += option.argCount + 1;
    }
    if (leftOut.size > 0) this.#notes.change(statement, `without ${[...leftOut].join(', ')}`);
    // A server off the load's route may keep its TLS, but production's authority is not here.
    if (table === serverOption && kept.includes('ssl')) kept.push('verify', 'none');
    if (checks.length === 0) return writeHaproxy(kept, statement);
    this.#notes.change(statement, 'is checked only where an event kills a backend, and by TCP alone');
    return `${writeHaproxy(kept, statement)} ${when('killsBackend', writeHaproxy(checks, statement))}`;
  }

  /** @param {Statement} statement */
  #bind(statement) {
    const { plain, tls } = this.#listeners;
    if (![plain, tls].includes(statement.at)) return this.#notes.leaveOut(statement, 'one port takes the load');
    const isTls = statement.at === tls;
    this.#notes.change(statement, `on the trial's address, in trials ${isTls ? 'with' : 'without'} TLS`);
    const options = this.#options(statement, statement.words.slice(2), bindOption);
    const text = isTls ? `${options} crt both.pem` : options;
    return (isTls ? when : unless)('tls', lineFrom(statement, `bind ${slot('listen')} ${text}`));
  }

  /**
   * @param {Statement} statement
   * @param {string} name
   */
  #server(statement, name) {
    const { words } = statement;
    this.#notes.change(statement, 'is the backend');
    const options = this.#options(statement, words.slice(words[0] === 'server' ? 3 : 4), serverOption);
    // The first keeps its name, which use-server may refer to.
    const ownName = writeHaproxy([name], statement) + when('index', `.${slot('index')}`);
    return lineFrom(statement, `server ${ownName} ${slot('backend')} ${options}`);
  }
}
