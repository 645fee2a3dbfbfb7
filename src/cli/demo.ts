import { z } from 'zod';
import { Exchange } from '../demo/exchange.js';
import { Stage, type StageOptions } from '../demo/stage.js';
import { tour } from '../demo/tour.js';
import { ThreadworkError } from '../errors.js';
import { PEOPLE, ROOMS } from '../sandbox/sample-team.js';

export interface DemoOptions extends StageOptions {
  as?: string;
  in?: string;
}

const LogLine = z.object({ level: z.enum(['warn', 'error']), msg: z.string(), code: z.string().optional() });

export async function demo(options: DemoOptions): Promise<void> {
  if (options.ask === undefined && (options.as ?? options.in) !== undefined) usage('--as and --in go with --ask.');
  if (options.ask?.trim() === '') usage('--ask needs a question.');
  const author = pick('--as', options.as ?? 'founder', PEOPLE);
  const room = pick('--in', options.in ?? 'general', { ...ROOMS, dm: 'dm' });

  const stage = await Stage.open(options, process.env);
  const leave = () => void stage.close().then(() => process.exit(130));
  process.once('SIGINT', leave).once('SIGTERM', leave);
  try {
    const { workspace } = stage.sandbox;
    const conversation = room === 'dm' ? workspace.directWith(author) : room;
    const { members, name } = workspace.conversation(conversation);
    if (!members.includes(author)) usage(`${options.as} is not in #${name}. Choose another room with --in.`);
    await stage.runtime.start();
    if (options.ask === undefined) await tour(stage);
    else await new Exchange(stage, { author, conversation, text: options.ask }).answered();
  } finally {
    await stage.close();
    printProblems(stage.runtime.log);
  }
}

function pick(option: string, name: string, choices: Record<string, string>): string {
  const chosen = new Map(Object.entries(choices)).get(name.toLowerCase().replace(/^[#@]/, ''));
  return chosen ?? usage(`${option} must be one of: ${Object.keys(choices).join(', ')}.`);
}

function usage(message: string): never {
  throw new ThreadworkError('bad_usage', message);
}

/** A withheld file or a refused key explains an answer, so the runtime's warnings are passed on. */
function printProblems(log: string): void {
  for (const line of log.match(/^\{.*\}$/gm) ?? []) {
    const problem = LogLine.safeParse(JSON.parse(line)).data;
    if (problem) console.error(`threadwork: ${problem.msg}${problem.code ? ` (${problem.code})` : ''}`);
  }
}
