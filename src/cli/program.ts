// Each command is loaded only when it is run, so that `search` does not wait for the Slack and model SDKs.
import { Command, Option } from 'commander';
import { addAccessCommands } from './access-commands.js';
import { addBackupCommands } from './backup-commands.js';
import type { ChartOptions } from './chart.js';
import type { DemoOptions } from './demo.js';
import { addDoctorCommand } from './doctor-command.js';
import { complain } from './failure.js';
import { addHandoffCommands } from './handoff-commands.js';
import { addInitCommand } from './init-command.js';
import type { LookOptions } from './looking.js';
import { addMemoryCommands } from './memory-commands.js';
import { config, port, showText } from './options.js';
import { ownPackage } from './own-package.js';
import { addRepairCommands } from './repair-commands.js';
import type { SearchOptions } from './search.js';
import { addSpendCommands } from './spend-commands.js';
import type { StartOptions } from './start.js';
import { addStatusCommand } from './status-command.js';
import type { WorksOptions } from './works.js';

/** Every command, ready to parse. Nothing is run. */
export function buildProgram(): Command {
  const { version, docs } = ownPackage();
  const program = new Command('threadwork')
    .description('A team assistant for Slack that knows its audience.')
    .version(version, '-V, --version', 'print the version')
    .helpOption('-h, --help', 'print this help')
    .helpCommand(false)
    .enablePositionalOptions()
    .configureOutput({ outputError: (text) => complain(text.replace(/^error: /, '').trimEnd()) })
    .configureHelp({
      subcommandTerm: (command) => command.name(),
      subcommandDescription: (command) => command.summary() || command.description().replace(/\.(?: .*)?$/s, ''),
    })
    .addHelpText('after', '\nExample:\n  threadwork demo --ask "When is the sound check?"')
    .addHelpText('after', `\nEach command has its own --help. The manual is in ${docs}`);

  program.commandsGroup('Set up:');
  addDemoCommand(program);
  addInitCommand(program);
  addDoctorCommand(program);

  program.commandsGroup('Run:');
  addStartCommand(program);
  addStatusCommand(program);
  addSpendCommands(program);

  program.commandsGroup('See who can read what:');
  addAccessCommands(program);
  addSearchCommand(program);

  program.commandsGroup('Look at its work:');
  addWorkCommands(program);
  addRepairCommands(program);
  addHandoffCommands(program);

  program.commandsGroup('Look after its data:');
  addBackupCommands(program);
  addMemoryCommands(program);

  program.commandsGroup('Learn more:');
  addChartCommand(program);
  program.helpCommand('help [command]', "Print a command's help");

  for (const command of withDescendants(program)) command.showHelpAfterError(`See: ${pathOf(command)} --help`);
  return program;
}

export function withDescendants(command: Command): Command[] {
  return [command, ...command.commands.flatMap(withDescendants)];
}

/** As it is typed: `threadwork memory check`. */
export function pathOf(command: Command): string {
  return command.parent ? `${pathOf(command.parent)} ${command.name()}` : command.name();
}

function addDemoCommand(program: Command): void {
  program
    .command('demo')
    .description('Run the assistant against a Slack workspace on this machine, and chat with it in a browser.')
    .addOption(port().conflicts(['tour', 'ask']))
    .option('--no-open', 'only print the link')
    .addOption(new Option('--tour', 'play a short tour in the terminal instead').conflicts('ask'))
    .option('--ask <text>', 'ask one question instead, print the answer and exit')
    .option('--as <person>', 'who asks: founder, treasurer, producer, crew or guest')
    .option('--in <room>', 'where: general, finance, production, gala or dm')
    .option('--sources <folder>', 'answer from this folder of documents')
    .addOption(
      new Option('--provider <name>', 'anthropic needs ANTHROPIC_API_KEY')
        .choices(['offline', 'anthropic'])
        .default('offline'),
    )
    .addHelpText(
      'after',
      '\nExample:\n  threadwork demo --ask "What is the price of the hall?" --as treasurer --in finance',
    )
    .action(async (options: DemoOptions) => (await import('./demo.js')).demo(options));
}

function addStartCommand(program: Command): void {
  program
    .command('start')
    .description(
      'Run the assistant until it is stopped. Needs SLACK_BOT_TOKEN, SLACK_APP_TOKEN and a key for the model.',
    )
    .addOption(config())
    .addOption(new Option('--log <format>', 'default: text on a terminal, else json').choices(['json', 'text']))
    .option('--console', 'also serve the console to this machine, and print its link')
    .addOption(port())
    .addOption(showText())
    .addHelpText('after', '\nExample:\n  threadwork start --config team/threadwork.yaml --console')
    .action(async (options: StartOptions) => (await import('./start.js')).start(options));
}

function addSearchCommand(program: Command): void {
  program
    .command('search')
    .description('Print the ten best passages that a person may read. Needs no token.')
    .argument('[query...]', 'what to look for; without it, each line of standard input is a query')
    .addOption(config())
    .requiredOption('--as <person>', 'a name under people in the configuration')
    .option('--json', 'print one JSON array for each query')
    .addHelpText('after', '\nExample:\n  threadwork search --config sample/threadwork.yaml --as producer band payout')
    .action(async (query: string[], options: SearchOptions) => (await import('./search.js')).search(query, options));
}

function addWorkCommands(program: Command): void {
  program
    .command('works')
    .description('List Works, with those that need attention first. The runtime may be running.')
    .addOption(config())
    .option('--state <state>', 'only those in this state; merged ones are listed only if asked for')
    .option('--channel <channel>', 'only those in this channel: its name or its ID')
    .option('--person <person>', 'only those in which this person asked: a name or an ID')
    .option('--limit <count>', 'how many to a page (default: 25)')
    .option('--after <page>', 'go on from where a page ended')
    .addOption(showText())
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  threadwork works --channel finance --state uncertain_delivery')
    .action(async (options: WorksOptions) => (await import('./works.js')).works(options));

  program
    .command('show')
    .description('Print one Work or goal, and its timeline. The runtime may be running.')
    .argument('<work>', "a Work's ID or short ID, the link to any message in its threads, or a goal's ID or job ID")
    .addOption(config())
    .addOption(showText())
    .option('--json', 'print JSON')
    .addHelpText(
      'after',
      '\nExample:\n  threadwork show https://example.slack.com/archives/C012AB3CD/p1798761600000100',
    )
    .action(async (work: string, options: LookOptions) => (await import('./show.js')).show(work, options));
}

function addChartCommand(program: Command): void {
  program
    .command('chart')
    .description("Print a statechart, from the machine's own definition.")
    .argument('[name]', 'work or goal', 'work')
    .addOption(new Option('--format <format>', 'how').choices(['mermaid', 'svg', 'json']).default('mermaid'))
    .addHelpText('after', '\nExample:\n  threadwork chart work --format svg > work.svg')
    .action(async (name: string, options: ChartOptions) => (await import('./chart.js')).chart(name, options));
}
