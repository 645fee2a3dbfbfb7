import type { Command } from 'commander';
import { config } from './options.js';
import type { StatusOptions } from './status.js';

const MORE = `
Exit status: 0 all is well, 2 something needs attention, 3 not running.

Example:
  threadwork status --config team/threadwork.yaml`;

export function addStatusCommand(program: Command): void {
  program
    .command('status')
    .description('Say whether the assistant is running, what is stuck, and what to do about it. Needs no token.')
    .addOption(config())
    .option('--json', 'print JSON')
    .option('--no-sources', 'do not read the sources for withheld files, which can be slow')
    .addHelpText('after', MORE)
    .action(async (options: StatusOptions) => (await import('./status.js')).status(options));
}
