import { Option, type Command } from 'commander';
import type { DemoOptions } from '../demo.js';
import type { DoctorOptions } from '../doctor.js';
import type { InitOptions } from '../init.js';
import { config, port } from './options.js';

const repeated = (value: string, earlier: string[] = []) => [...earlier, value];

const INIT_HELP = `
A member is a Slack member ID, or a whole name that only one person has.
An audience is owner, team, public, a label, '#channel' or a channel's ID.

Without a terminal, --owner and --provider are required. Tokens are never flags:
set SLACK_BOT_TOKEN, SLACK_APP_TOKEN and the model's key in the environment, or
in the .env beside the configuration.

Example:
  threadwork init
  threadwork init --no-input --owner U012AB3CD --provider anthropic \\
    --label finance=U012AB3CD,U045EF6GH --source ./docs --audience team`;

const DOCTOR_HELP = `
It changes nothing, so the runtime may be running. It makes one small request of the model.
The exit status is 1 if anything failed, and 0 if there are at most warnings.

Example:
  threadwork doctor --config team/threadwork.yaml`;

export function addSetUpCommands(program: Command): void {
  program.commandsGroup('Set up:');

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
    .addHelpText('after', '\nExample:\n  threadwork demo --ask "What does the hall cost?" --as treasurer --in finance')
    .action(async (options: DemoOptions) => (await import('../demo.js')).demo(options));

  program
    .command('init')
    .description('Connect a Slack workspace and write a first configuration. Asks for whatever the flags leave out.')
    .addOption(config())
    .option('--name <name>', "the assistant's name (default: the Slack app's)")
    .addOption(new Option('--provider <name>', 'the model').choices(['anthropic', 'openai', 'offline']))
    .option('--model <id>', "the model's name; openai requires it")
    .option('--owner <[name=]member>', 'who runs the assistant')
    .option('--person <[name=]member>', 'someone else to name; may be repeated', repeated)
    .option('--label <label=members>', 'a label and its readers; may be repeated', repeated)
    .option('--team-guest <member>', 'a guest who may read team material; may be repeated', repeated)
    .option('--dm <members>', 'who may DM it beside the owner, or the word team')
    .option('--memory', 'let people ask it to remember facts')
    .option('--no-memory', 'leave memory off, as it is by default')
    .option('--list <list=audience>', "a Slack List's ID or link; may be repeated", repeated)
    .option('--source <folder>', 'a folder of documents')
    .option('--audience <audience>', 'who may read that folder')
    .option('--force', 'replace a configuration, and keep a copy of it')
    .option('--no-input', 'ask nothing, even in a terminal')
    .addOption(new Option('--link', 'only print the link that creates the Slack app').conflicts('schema'))
    .option('--schema', "only print the configuration's JSON Schema")
    .addHelpText('after', INIT_HELP)
    .action(async (options: InitOptions) => (await import('../init.js')).init(options));

  program
    .command('doctor')
    .description(
      'Check the configuration, Slack, the model, the sources and the store, and name the fix for each fault.',
    )
    .addOption(config())
    .option('--live', "also try posts in the owner's DM and writes to a test List, then tidy up")
    .option('--json', 'print JSON')
    .addHelpText('after', DOCTOR_HELP)
    .action(async (options: DoctorOptions) => (await import('../doctor.js')).doctor(options));
}
