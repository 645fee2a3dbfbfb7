import { InvalidArgumentError, Option, type Command } from 'commander';
import type { HandoffsOptions } from './handoffs.js';
import type { McpOptions } from './mcp.js';
import { config } from './options.js';

const MOST_TO_A_PAGE = 200;

export function addHandoffCommands(program: Command): void {
  const limit = new Option('--limit <count>', 'how many to a page').default(25).argParser((written) => {
    if (/^[1-9]\d*$/.test(written) && Number(written) <= MOST_TO_A_PAGE) return Number(written);
    throw new InvalidArgumentError(`It must be 1 to ${MOST_TO_A_PAGE}.`);
  });

  program
    .command('handoffs')
    .description("Print the owner's handoffs, and who has fetched them. Needs no token.")
    .argument('[handoff]', "a handoff's ID, or the link to any message in it; without it, they are listed")
    .addOption(config())
    .addOption(limit)
    .option('--after <page>', 'go on from where a page ended')
    .option('--json', 'print them whole, as JSON')
    .addHelpText('after', '\nExample:\n  threadwork handoffs --config team/threadwork.yaml --limit 5 --json')
    .action(async (handoff: string | undefined, options: HandoffsOptions) =>
      (await import('./handoffs.js')).handoffs(handoff, options),
    );

  program
    .command('mcp')
    .description("Serve the owner's handoffs to a personal agent, read-only, by MCP on stdio. Needs no token.")
    .addOption(config())
    .option('--consumer <name>', "record fetches under this name (default: the client's own)")
    .addHelpText('after', '\nExample:\n  threadwork mcp --config /srv/team/threadwork.yaml --consumer laptop')
    .action(async (options: McpOptions) => (await import('./mcp.js')).mcp(options));
}
