import type { Command } from 'commander';
import type { AccessOptions } from '../access.js';
import type { SearchOptions } from '../search.js';
import { config } from './options.js';

export function addReadingCommands(program: Command): void {
  program.commandsGroup('See who can read what:');

  program
    .command('access')
    .description('Show who can read what, and why. It posts nothing, and prints no text from any source.')
    .addOption(config())
    .option('--as <person>', 'who asks: a name under people, a member ID, or a Slack name; alone, it means their DM')
    .option('--in <channel>', "where: a channel's name or ID, or dm; a channel needs SLACK_BOT_TOKEN")
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExamples:\n  threadwork access\n  threadwork access --as treasurer --in finance')
    .action(async (options: AccessOptions) => (await import('../access.js')).access(options));

  program
    .command('search')
    .description('Print the ten best passages that a person may read. Needs no token.')
    .argument('[query...]', 'what to look for; without it, each line of standard input is a query')
    .addOption(config())
    .requiredOption('--as <person>', 'a name under people in the configuration')
    .option('--json', 'print one JSON array for each query')
    .addHelpText('after', '\nExample:\n  threadwork search --config sample/threadwork.yaml --as producer band payout')
    .action(async (query: string[], options: SearchOptions) => (await import('../search.js')).search(query, options));
}
