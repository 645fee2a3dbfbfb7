import type { Command } from 'commander';
import type { AccessOptions } from './access.js';
import { config } from './options.js';

export function addAccessCommands(program: Command): void {
  program
    .command('access')
    .description('Show who can read what, and why. It posts nothing, and prints no text from any source.')
    .addOption(config())
    .option('--as <person>', 'who asks: a name under people, a member ID, or a Slack name; alone, it means their DM')
    .option('--in <channel>', "where: a channel's name or ID, or dm; a channel needs SLACK_BOT_TOKEN")
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExamples:\n  threadwork access\n  threadwork access --as treasurer --in finance')
    .action(async (options: AccessOptions) => (await import('./access.js')).access(options));
}
