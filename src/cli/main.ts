#!/usr/bin/env node
import { Command, InvalidArgumentError, Option } from 'commander';
import { ThreadworkError } from '../errors.js';
import type { ChartOptions } from './chart.js';
import type { DemoOptions } from './demo.js';
import { addDoctorCommand } from './doctor-command.js';
import { addHandoffCommands } from './handoff-commands.js';
import { addInitCommand } from './init-command.js';
import type { LookOptions } from './looking.js';
import { addMemoryCommands } from './memory-commands.js';
import { config, showText } from './options.js';
import { addRepairCommands } from './repair-commands.js';
import type { SearchOptions } from './search.js';
import { addSpendCommands } from './spend-commands.js';
import type { StartOptions } from './start.js';
import type { WorksOptions } from './works.js';

const port = () =>
  new Option('--port <number>', "the console's port (default: a free one)").argParser((written) => {
    if (/^[1-9]\d*$/.test(written) && Number(written) < 2 ** 16) return Number(written);
    throw new InvalidArgumentError('It must be 1 to 65535.');
  });

const program = new Command('threadwork').description('A team assistant for Slack that knows its audience.');

addInitCommand(program);

// Each command is loaded only when it is run, so that `search` does not wait for the Slack and model SDKs.
program
  .command('start')
  .description('Run the assistant until it is stopped. Needs SLACK_BOT_TOKEN, SLACK_APP_TOKEN and a key for the model.')
  .addOption(config())
  .option('--console', 'also serve the console to this machine, and print its link')
  .addOption(port())
  .addOption(showText())
  .addHelpText('after', '\nExample:\n  threadwork start --config team/threadwork.yaml --console')
  .action(async (options: StartOptions) => (await import('./start.js')).start(options));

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
  .action(async (options: WorksOptions) => (await import('./works.js')).works(options));

program
  .command('show')
  .description('Print one Work or goal, and its timeline. The runtime may be running.')
  .argument('<work>', "a Work's ID or short ID, the link to any message in its threads, or a goal's ID or job ID")
  .addOption(config())
  .addOption(showText())
  .option('--json', 'print JSON')
  .addHelpText('after', '\nExample:\n  threadwork show https://example.slack.com/archives/C012AB3CD/p1798761600000100')
  .action(async (work: string, options: LookOptions) => (await import('./show.js')).show(work, options));

addSpendCommands(program);
addDoctorCommand(program);
addHandoffCommands(program);
addRepairCommands(program);
addMemoryCommands(program);

program
  .command('chart')
  .description("Print a statechart, from the machine's own definition.")
  .argument('[name]', 'work or goal', 'work')
  .addOption(new Option('--format <format>', 'how').choices(['mermaid', 'svg', 'json']).default('mermaid'))
  .addHelpText('after', '\nExample:\n  threadwork chart work --format svg > work.svg')
  .action(async (name: string, options: ChartOptions) => (await import('./chart.js')).chart(name, options));

program
  .command('demo')
  .description('Run the assistant against a Slack workspace on this machine, and chat with it in a browser.')
  .addOption(port().conflicts(['tour', 'ask']))
  .option('--no-open', 'only print the link')
  .addOption(new Option('--tour', 'play a short tour in the terminal instead').conflicts('ask'))
  .option('--ask <text>', 'ask one question instead, print the answer and exit')
  .option('--as <person>', 'who asks: founder, treasurer, producer, crew or guest')
  .option('--in <room>', 'where: general, finance, production, gala or dm')
  .option('--sources <folder>', 'answer from this folder of documents')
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
