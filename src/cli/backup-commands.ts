import type { Command } from 'commander';
import type { ExportOptions } from './export.js';
import { config, showText } from './options.js';

export function addBackupCommands(program: Command): void {
  program
    .command('backup')
    .description('Copy the store to a new folder, without what has been erased. The runtime may be running.')
    .argument('<folder>', 'one that does not exist yet')
    .addOption(config())
    .addHelpText('after', '\nExample:\n  threadwork backup backups/2027-01-31')
    .action(async (folder: string, options: { config: string }) =>
      (await import('./backup.js')).backup(folder, options),
    );

  program
    .command('restore')
    .description('Put a backup in the place of the store, which is kept aside. Stop the runtime first.')
    .argument('<folder>', 'one that threadwork backup made')
    .addOption(config())
    .addHelpText('after', '\nExample:\n  threadwork restore backups/2027-01-31')
    .action(async (folder: string, options: { config: string }) =>
      (await import('./restore.js')).restore(folder, options),
    );

  program
    .command('export')
    .description('Print the audit trail as JSON Lines. The runtime may be running.')
    .addOption(config())
    .option('--since <when>', "from this day or time, by this machine's time zone unless it names one")
    .option('--until <when>', 'to the end of this day, or up to this time')
    .addOption(showText())
    .addHelpText('after', '\nExample:\n  threadwork export --since 2027-01-01 --until 2027-01-31 > january.jsonl')
    .action(async (options: ExportOptions) => (await import('./export.js')).exportTrail(options));
}
