import { cancel, intro, outro } from '@clack/prompts';
import { configSchemaText } from '../config/json-schema.js';
import { assistantName, createAppLink } from '../setup/app-link.js';
import { Cancelled } from '../setup/dialogue.js';
import type { InitFlags } from '../setup/flags.js';
import { CANCELLED_STATUS, plainDialogue, terminalDialogue } from '../setup/screens.js';
import { setUp } from '../setup/set-up.js';
import { INIT } from '../wording/init.js';

export interface InitOptions extends InitFlags {
  /** False with --no-input. */
  input: boolean;
  link?: boolean;
  schema?: boolean;
}

export async function init(options: InitOptions): Promise<void> {
  const { stdin: input, stdout: output, env } = process;
  if (options.link) return console.log(createAppLink(assistantName(options.name ?? '')));
  if (options.schema) return void output.write(configSchemaText());
  if (!options.input || !input.isTTY || !output.isTTY) return setUp(options, env, plainDialogue());

  intro(INIT.intro);
  try {
    await setUp(options, env, terminalDialogue({ input, output }));
    outro(INIT.outro);
  } catch (error) {
    cancel(INIT.cancelled);
    if (!(error instanceof Cancelled)) throw error;
    process.exitCode = CANCELLED_STATUS;
  }
}
