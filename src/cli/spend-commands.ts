import { InvalidArgumentError, Option, type Command } from 'commander';
import { config } from './options.js';
import type { SpendOptions } from './spend.js';

const MOST_DAYS = 3660;

export function addSpendCommands(program: Command): void {
  const days = new Option('--days <count>', 'how many days, ending today').default(7).argParser((written) => {
    if (/^[1-9]\d*$/.test(written) && Number(written) <= MOST_DAYS) return Number(written);
    throw new InvalidArgumentError(`It must be 1 to ${MOST_DAYS}.`);
  });
  program
    .command('spend')
    .description('Print what the model has cost, by day, person and Work. The runtime may be running.')
    .addOption(config())
    .addOption(days)
    .option('--json', 'print JSON')
    .addHelpText('after', '\nExample:\n  threadwork spend --days 30')
    .action(async (options: SpendOptions) => (await import('./spend.js')).spend(options));
}
