import { Command, Option } from 'commander';
import { VERSION } from '../base/package.js';
import { visible } from '../base/visible.js';
import { LOAD_FLAG_GROUPS, REPEAT_FLAG, RIG_FLAGS, TIME_LIMIT_FLAG } from '../plan/load-flags.js';
import { OUTPUT_KINDS, STREAMED_FORMATS } from '../watch/outputs.js';
import { EXAMPLES } from './examples.js';

/** @import { Flag } from '../plan/load-flags.js' */

const VALUE_NAMES = {
  count: 'n',
  rate: 'rate',
  time: 'time',
  bytes: 'size',
  text: 'text',
  file: 'file',
  payload: 'text|@file',
  protocol: 'name|file',
  choice: '',
  switch: '',
};

/** @param {string} value @param {string[]} [earlier] */
const collect = (value, earlier = []) => [...earlier, value];

/** @param {Command} command @param {Record<string, Record<string, Flag>>} groups @param {boolean} [canUndo] */
function addFlags(command, groups, canUndo = false) {
  for (const [heading, flags] of Object.entries(groups)) {
    command.optionsGroup(`${heading}:`);
    for (const [name, { kind, short, value, choices, help, repeatable }] of Object.entries(flags)) {
      const syntax = `${short ? `-${short}, ` : ''}--${name}${kind === 'switch' ? '' : ` <${choices?.join('|') ?? value ?? VALUE_NAMES[kind]}>`}`;
      if (repeatable) command.option(syntax, `${help}; repeatable`, collect);
      else command.option(syntax, help);
      if (canUndo && kind === 'switch')
        command.addOption(new Option(`--no-${name}`).hideHelp(name !== 'tls' && name !== 'turns'));
    }
  }
  return command;
}

/** @param {Command} command */
const addThreshold = (command) =>
  command.option('--threshold <rule>', "a gate, such as 'rtt.p99<5ms'; repeatable", collect);

/** @param {Command} command @param {string[]} [moreFormats] */
const addOutput = (command, moreFormats = []) =>
  addThreshold(command.optionsGroup('Results:'))
    .option(
      '-o, --output <file>',
      `write .${['json', 'md', 'html', 'csv', 'xml (JUnit)', ...moreFormats].join(', .')} or .hlog; repeatable`,
      collect,
    )
    .option('--json', 'print the result as JSON in place of the tables');

/** @param {Command} command */
function addWatching(command) {
  command
    .optionsGroup('Watching:')
    .option('--trace', 'run one user of each kind in place of the load, and print its upgrade and messages')
    .option('--show-secrets', 'blank nothing in a trace');
  for (const [name, { flag }] of Object.entries(OUTPUT_KINDS))
    if (flag) command.option(`--${name} <${flag.value}>`, flag.help);
  return command;
}

/** @param {Command} command */
const addMeasuring = (command) =>
  addOutput(addWatching(command), STREAMED_FORMATS)
    .option('--repeat <n|auto>', REPEAT_FLAG.help)
    .option('--time-limit <time>', TIME_LIMIT_FLAG.help)
    .option('--find-capacity [users]', 'search for the highest --rate, or number of users, that keeps the thresholds');

/**
 * Declares the commands. Their code is loaded only when one runs, which keeps start-up short.
 * @param {(name: string, ...args: unknown[]) => Promise<void>} dispatch
 */
export function buildProgram(dispatch) {
  const program = new Command('wsbattle')
    .description('Load WebSocket servers, and compare proxies.')
    .usage('[run] [options] <url...>\n       wsbattle <command> [options]')
    .version(VERSION)
    .exitOverride()
    .configureOutput({
      outputError: (text, write) =>
        write(
          `wsbattle: ${visible(
            text
              .replace(/^error: /, '')
              // What follows a misspelt flag may be a secret.
              .replace(/^(unknown option '[^=]*)=.*'/, "$1'")
              .trim()
              .replace('\n', ' '),
          )}\n`,
        ),
    });
  /** @param {string} syntax @param {string} description @param {import('commander').CommandOptions} [options] */
  const add = (syntax, description, options) => {
    const command = program.command(syntax, options).description(description);
    return command
      .addHelpText('after', EXAMPLES[command.name()] ?? '')
      .action((...args) => dispatch(command.name(), ...args));
  };

  const run = add('run <url...>', 'load running servers, by flags or a test file (the default command)', {
    isDefault: true,
  });
  addMeasuring(addFlags(run, LOAD_FLAG_GROUPS))
    .option('--pid <pid>', 'sample the CPU and memory of this running process tree')
    .optionsGroup('Several machines:')
    .option('--shard <i/n>', "this machine's part of the load, with i from 0")
    .option('--start-at <time>', 'wait until this ISO time')
    .option('--defer-verdict', 'exit 0 once there is a result, and leave judging it to merge');

  const battle = add('battle [scenario]', 'start a backend and proxies, load each, and compare them')
    .optionsGroup('Scenario:')
    .option('--list', 'show the built-in scenarios and proxies')
    .option('--proxies <names>', 'only these, with commas between', collect)
    .option('--config <file>', 'an nginx or HAProxy config as it is deployed; repeatable', collect)
    .option('--against <git-ref>', 'add each config as it was at this commit')
    .option('--show-changes', 'print what is changed in the copy of each config, and run nothing')
    .option('--backend <command>', "your application, in place of the echo backend: 'node app.js {{port}}'")
    .option('--sweep <name>', 'only this sweep; repeatable', collect)
    .option('--save-configs', 'keep the text of your own configs in the result, and not only their hashes');
  addMeasuring(addFlags(battle, { Rig: RIG_FLAGS, ...LOAD_FLAG_GROUPS }, true))
    .optionsGroup('Several machines:')
    .option('--on <role=host>', 'run proxy, backend or load on an SSH host; repeatable', collect)
    .option('--ssh <command>', 'the SSH client and its options (default ssh)')
    .option('--remote-command <command>', 'how to start wsbattle on those hosts (default wsbattle)');

  add('echo', 'run the echo backend alone')
    .option('-p, --port <port>', 'port to listen on; 0 takes a free one', '8080')
    .option('--host <address>', 'address to listen on', '127.0.0.1')
    .option('-W, --workers <n>', 'processes (default: the CPUs available, and more as open files run out)')
    .option('--broadcast', 'send each message to every client, from one process')
    .option('--tls', 'serve wss:// with a new self-signed certificate')
    .option('--cert <file>', 'serve wss:// with this certificate (PEM)')
    .option('--key <file>', 'its private key (PEM)')
    .option('--json', 'print the final counts as JSON');

  addOutput(add('report <result.json>', 'render a saved result again'));

  add('compare <base.json> <new.json>', 'say whether a result is better or worse than an earlier one')
    .option('--tolerance <percent>', 'a change within this is no regression', '5%')
    .option('-o, --output <file>', 'write .md or .json; repeatable', collect)
    .option('--json', 'print the comparison as JSON in place of the tables');

  addOutput(
    add('merge <result.json...>', 'join the shards of one run, from result files or logs; - reads standard input'),
  );

  const kubernetes = add('kubernetes <url...>', 'print a Kubernetes Job that runs a load in shards')
    .optionsGroup('Job:')
    .requiredOption('--shards <n>', 'pods')
    .requiredOption('--image <image>', "an image built from wsbattle's Dockerfile")
    .option('--name <name>', "the Job's name", 'wsbattle')
    .option('--cpus <n>', 'CPUs for each pod', '2')
    .option('--memory <size>', 'memory for each pod (default: from the load)')
    .option('--start-at <time>', 'when the pods begin, as an ISO time (default: in two minutes)')
    .option('--with-secret', 'also print the Secret, values included');
  addFlags(addThreshold(kubernetes), LOAD_FLAG_GROUPS);

  add('doctor', "show the proxies found, this machine's limits, and how to raise them");
  add('agent', 'serve one host of a battle on standard input and output', { hidden: true });

  // The load flags are what most people come to the help for.
  return program.addHelpText(
    'after',
    () =>
      `\n${run
        .helpInformation()
        .replace(/^.*?\n\n(?=Connections:)/s, '')
        .replace(/\nOptions:\n.*\n/, '')}${EXAMPLES.wsbattle}`,
  );
}
