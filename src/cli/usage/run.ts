import { Option, type Command } from 'commander';
import type { SpendOptions } from '../spend.js';
import type { StartOptions } from '../start.js';
import type { StatusOptions } from '../status.js';
import { config, port, showText, upTo } from './options.js';

const STATUS_HELP = `
Exit status: 0 all is well, 2 something needs attention, 3 not running.

Example:
  threadwork status --config team/threadwork.yaml`;

export function addRunCommands(program: Command): void {
  program.commandsGroup('Run:');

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
    .action(async (options: StartOptions) => (await import('../start.js')).start(options));

  program
    .command('status')
    .description('Say whether the assistant is running, what is stuck, and what to do about it. Needs no token.')
    .addOption(config())
    .option('--json', 'print JSON')
    .option('--no-sources', 'do not read the sources for withheld files, which can be slow')
    .addHelpText('after', STATUS_HELP)
    .action(async (options: StatusOptions) => (await import('../status.js')).status(options));

  program
    .command('spend')
    .description('Print what the model has cost, by day, person and Work. The runtime may be running.')
    .addOption(config())
    .option('--days <count>', 'how many days, ending today', upTo(3660), 7)
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  threadwork spend --days 30')
    .action(async (options: SpendOptions) => (await import('../spend.js')).spend(options));
}
