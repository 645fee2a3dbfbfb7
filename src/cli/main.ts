#!/usr/bin/env node
import { Command, Option } from 'commander';
import { ThreadworkError } from '../errors.js';
import type { DemoOptions } from './demo.js';
import type { SearchOptions } from './search.js';

const config = () => new Option('--config <file>', 'the configuration').default('threadwork.yaml');

const program = new Command('threadwork').description('A team assistant for Slack that knows its audience.');

// Each command is loaded only when it is run, so that `search` does not wait for the Slack and model SDKs.
program
  .command('start')
  .description('Run the assistant until it is stopped. Needs SLACK_BOT_TOKEN, SLACK_APP_TOKEN and ANTHROPIC_API_KEY.')
  .addOption(config())
  .addHelpText('after', '\nExample:\n  threadwork start --config team/threadwork.yaml')
  .action(async (options: { config: string }) => (await import('./start.js')).start(options));

program
  .command('search')
  .description('Print the ten best passages that a person may read. Needs no token.')
  .argument('[query...]', 'what to look for; without it, each line of standard input is a query')
  .addOption(config())
  .requiredOption('--as <person>', 'a name under people in the configuration')
  .option('--json', 'print one JSON array for each query')
  .addHelpText('after', '\nExample:\n  threadwork search --config sample/threadwork.yaml --as producer band payout')
  .action(async (query: string[], options: SearchOptions) => (await import('./search.js')).search(query, options));

program
  .command('demo')
  .description('Run the assistant against a Slack workspace on this machine: a short tour, or one question.')
  .option('--ask <text>', 'ask one question, print the answer and exit')
  .option('--as <person>', 'who asks: founder, treasurer, producer, crew or guest')
  .option('--in <room>', 'where: general, finance, production, gala or dm')
  .option('--sources <folder>', 'answer from this folder of Markdown and text files')
  .addOption(
    new Option('--provider <name>', 'anthropic needs ANTHROPIC_API_KEY')
      .choices(['offline', 'anthropic'])
      .default('offline'),
  )
  .addHelpText(
    'after',
    '\nExample:\n  threadwork demo --ask "What is the price of the hall?" --as treasurer --in finance',
  )
  .action(async (options: DemoOptions) => (await import('./demo.js')).demo(options));

// A reader such as `head` may leave before the output ends.
process.stdout.on('error', () => process.exit(0));

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof ThreadworkError)) throw error;
  console.error(`threadwork: ${error.message}`);
  process.exitCode = 1;
}
