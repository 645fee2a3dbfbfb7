import type { Command } from 'commander';
import type { HandoffsOptions } from '../handoffs.js';
import type { LookOptions } from '../looking.js';
import type { McpOptions } from '../mcp.js';
import type { RepairsOptions } from '../repairs.js';
import type { WorksOptions } from '../works.js';
import { config, showText, upTo } from './options.js';

export function addWorkCommands(program: Command): void {
  program.commandsGroup('Look at its work:');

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
    .action(async (options: WorksOptions) => (await import('../works.js')).works(options));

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
    .action(async (work: string, options: LookOptions) => (await import('../show.js')).show(work, options));

  program
    .command('repairs')
    .description('List repair items, newest first. The runtime may be running.')
    .addOption(config())
    .option('--all', 'also those that are marked as dealt with')
    .option('--limit <count>', 'how many to a page (default: 25)')
    .option('--after <page>', 'go on from where a page ended')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  threadwork repairs --config team/threadwork.yaml --all')
    .action(async (options: RepairsOptions) => (await import('../repairs.js')).repairs(options));

  program
    .command('handoffs')
    .description("Print the owner's handoffs, and who has fetched them. Needs no token.")
    .argument('[handoff]', "a handoff's ID, or the link to any message in it; without it, they are listed")
    .addOption(config())
    .option('--limit <count>', 'how many to a page', upTo(200), 25)
    .option('--after <page>', 'go on from where a page ended')
    .option('--json', 'print them whole, as JSON')
    .addHelpText('after', '\nExample:\n  threadwork handoffs --config team/threadwork.yaml --limit 5 --json')
    .action(async (handoff: string | undefined, options: HandoffsOptions) =>
      (await import('../handoffs.js')).handoffs(handoff, options),
    );

  program
    .command('mcp')
    .description("Serve the owner's handoffs to a personal agent, read-only, by MCP on stdio. Needs no token.")
    .addOption(config())
    .option('--consumer <name>', "record fetches under this name (default: the client's own)")
    .addHelpText('after', '\nExample:\n  threadwork mcp --config /srv/team/threadwork.yaml --consumer laptop')
    .action(async (options: McpOptions) => (await import('../mcp.js')).mcp(options));
}
