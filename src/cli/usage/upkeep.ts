import type { Command } from 'commander';
import type { ExportOptions } from '../export.js';
import type { ReviewOptions } from '../memory-import.js';
import { config, showText } from './options.js';

export function addUpkeepCommands(program: Command): void {
  program.commandsGroup('Look after its data:');

  program
    .command('backup')
    .description('Copy the store to a new folder, without what has been erased. The runtime may be running.')
    .argument('<folder>', 'one that does not exist yet')
    .addOption(config())
    .addHelpText('after', '\nExample:\n  threadwork backup backups/2027-01-31')
    .action(async (folder: string, options: { config: string }) =>
      (await import('../backup.js')).backup(folder, options),
    );

  program
    .command('restore')
    .description('Put a backup in the place of the store, which is kept aside. Stop the runtime first.')
    .argument('<folder>', 'one that threadwork backup made')
    .addOption(config())
    .addHelpText('after', '\nExample:\n  threadwork restore backups/2027-01-31')
    .action(async (folder: string, options: { config: string }) =>
      (await import('../restore.js')).restore(folder, options),
    );

  program
    .command('export')
    .description('Print the audit trail as JSON Lines. The runtime may be running.')
    .addOption(config())
    .option('--since <when>', "from this day or time, by this machine's time zone unless it names one")
    .option('--until <when>', 'to the end of this day, or up to this time')
    .addOption(showText())
    .addHelpText('after', '\nExample:\n  threadwork export --since 2027-01-01 --until 2027-01-31 > january.jsonl')
    .action(async (options: ExportOptions) => (await import('../export.js')).exportTrail(options));

  const memory = program
    .command('memory')
    .description('Check the memory back end, or import a seed file.')
    .helpCommand('help [command]', "Print a command's help")
    .addHelpText('after', '\nExample:\n  threadwork memory review notes.md');

  memory
    .command('check')
    .description('Show with disposable records that audiences are kept apart. Honcho takes no writes until it passes.')
    .addOption(config())
    .addHelpText('after', '\nExample:\n  threadwork memory check --config team/threadwork.yaml')
    .action(async (options: { config: string }) => (await import('../memory-check.js')).check(options));

  memory
    .command('review')
    .description('Turn a seed file into a review file, with team-safe and restricted items apart. Imports nothing.')
    .argument('<seed>', 'Markdown, text or CSV, with one fact for each bullet, line or row')
    .addOption(config())
    .option('--out <file>', 'the review file (default: beside the configuration, as SEED.review.yaml)')
    .option('--author <name>', 'who is credited where the seed names nobody (default: the owner)')
    .addHelpText('after', '\nExample:\n  threadwork memory review notes.md --author producer')
    .action(async (seed: string, options: ReviewOptions) =>
      (await import('../memory-import.js')).review(seed, options),
    );

  memory
    .command('apply')
    .description('Import the items of a review file. Stop the runtime first.')
    .argument('<review>', 'a file that memory review wrote, and that someone has reviewed')
    .addOption(config())
    .addHelpText('after', '\nExample:\n  threadwork memory apply notes.review.yaml')
    .action(async (file: string, options: { config: string }) =>
      (await import('../memory-import.js')).apply(file, options),
    );
}
