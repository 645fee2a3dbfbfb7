// `usage/` declares the commands, with a file for each heading of the help. The file that runs one has its name, and is
// loaded only then, so that `search` does not wait for the Slack and model SDKs.
import { Command, Option } from 'commander';
import type { ChartOptions } from './chart.js';
import { complain } from './failure.js';
import { ownPackage } from './own-package.js';
import { addReadingCommands } from './usage/reading.js';
import { addRunCommands } from './usage/run.js';
import { addSetUpCommands } from './usage/set-up.js';
import { addUpkeepCommands } from './usage/upkeep.js';
import { addWorkCommands } from './usage/work.js';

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

  addSetUpCommands(program);
  addRunCommands(program);
  addReadingCommands(program);
  addWorkCommands(program);
  addUpkeepCommands(program);

  program.commandsGroup('Learn more:');
  program
    .command('chart')
    .description("Print a statechart, from the machine's own definition.")
    .argument('[name]', 'work or goal', 'work')
    .addOption(new Option('--format <format>', 'how').choices(['mermaid', 'svg', 'json']).default('mermaid'))
    .addHelpText('after', '\nExample:\n  threadwork chart work --format svg > work.svg')
    .action(async (name: string, options: ChartOptions) => (await import('./chart.js')).chart(name, options));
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
