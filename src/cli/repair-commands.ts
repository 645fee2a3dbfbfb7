import type { Command } from 'commander';
import { config } from './options.js';
import type { RepairsOptions } from './repairs.js';

export function addRepairCommands(program: Command): void {
  program
    .command('repairs')
    .description('List repair items, newest first. The runtime may be running.')
    .addOption(config())
    .option('--all', 'also those that are marked as dealt with')
    .option('--limit <count>', 'how many to a page (default: 25)')
    .option('--after <page>', 'go on from where a page ended')
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  threadwork repairs --config team/threadwork.yaml --all')
    .action(async (options: RepairsOptions) => (await import('./repairs.js')).repairs(options));
}
