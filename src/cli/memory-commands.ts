import type { Command } from 'commander';
import type { ReviewOptions } from './memory-import.js';
import { config } from './options.js';

export function addMemoryCommands(program: Command): void {
  const memory = program
    .command('memory')
    .description('Check the memory back end, or import a seed file.')
    .addHelpText('after', '\nExample:\n  threadwork memory review notes.md');

  memory
    .command('check')
    .description('Show with disposable records that audiences are kept apart. Honcho takes no writes until it passes.')
    .addOption(config())
    .addHelpText('after', '\nExample:\n  threadwork memory check --config team/threadwork.yaml')
    .action(async (options: { config: string }) => (await import('./memory-check.js')).check(options));

  memory
    .command('review')
    .description('Turn a seed file into a review file, with team-safe and restricted items apart. Imports nothing.')
    .argument('<seed>', 'Markdown, text or CSV, with one fact for each bullet, line or row')
    .addOption(config())
    .option('--out <file>', 'the review file (default: beside the configuration, as SEED.review.yaml)')
    .option('--author <name>', 'who is credited where the seed names nobody (default: the owner)')
    .addHelpText('after', '\nExample:\n  threadwork memory review notes.md --author producer')
    .action(async (seed: string, options: ReviewOptions) => (await import('./memory-import.js')).review(seed, options));

  memory
    .command('apply')
    .description('Import the items of a review file. Stop the runtime first.')
    .argument('<review>', 'a file that memory review wrote, and that someone has reviewed')
    .addOption(config())
    .addHelpText('after', '\nExample:\n  threadwork memory apply notes.review.yaml')
    .action(async (file: string, options: { config: string }) =>
      (await import('./memory-import.js')).apply(file, options),
    );
}
