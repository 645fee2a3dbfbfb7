import type { Command } from 'commander';
import type { DoctorOptions } from './doctor.js';
import { config } from './options.js';

const AFTER = `
It changes nothing, so the runtime may be running. It makes one small request of the model.
The exit status is 1 if anything failed, and 0 if there are at most warnings.

Example:
  threadwork doctor --config team/threadwork.yaml`;

export function addDoctorCommand(program: Command): void {
  program
    .command('doctor')
    .description(
      'Check the configuration, Slack, the model, the sources and the store, and name the fix for each fault.',
    )
    .addOption(config())
    .option('--live', "also try posts in the owner's DM and writes to a test List, then tidy up")
    .option('--json', 'print JSON')
    .addHelpText('after', AFTER)
    .action(async (options: DoctorOptions) => (await import('./doctor.js')).doctor(options));
}
