import open from 'open';
import { z } from 'zod';
import { inspectorUrl } from '../config/environment.js';
import type { ConsoleServer } from '../console/server.js';
import { Exchange } from '../demo/exchange.js';
import { Stage, type StageOptions } from '../demo/stage.js';
import { tour } from '../demo/tour.js';
import { serveDemo } from '../demo/web.js';
import { ThreadworkError } from '../errors.js';
import type { RuntimeProcess } from '../sandbox/runtime-process.js';
import { PEOPLE, ROOMS } from '../sandbox/sample-team.js';
import { complain } from './failure.js';
import { beforeLeaving } from './leaving.js';
import { waitingFor } from './waiting.js';

export interface DemoOptions extends StageOptions {
  as?: string;
  in?: string;
  tour?: boolean;
  port?: number;
  open: boolean;
}

const LogLine = z.object({ level: z.enum(['warn', 'error']), msg: z.string(), code: z.string().optional() });

export async function demo(options: DemoOptions): Promise<void> {
  const { ask } = options;
  if (ask === undefined && (options.as ?? options.in) !== undefined) usage('--as and --in go with --ask.');
  if (ask?.trim() === '') usage('--ask needs a question.');
  const author = pick('--as', options.as ?? 'founder', PEOPLE);
  const room = pick('--in', options.in ?? 'general', { ...ROOMS, dm: 'dm' });

  const stage = await Stage.open(options, process.env);
  // The runtime is a process of its own, and would outlive this one.
  const forget = beforeLeaving(() => stage.close());
  const interrupted = new Promise<'interrupted'>((resolve) => {
    for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => resolve('interrupted'));
  });
  let server: ConsoleServer | undefined;
  const run = async () => {
    const { workspace } = stage.sandbox;
    const conversation = room === 'dm' ? workspace.directWith(author) : room;
    const { members, name } = workspace.conversation(conversation);
    if (!members.includes(author))
      usage(`${options.as ?? 'founder'} is not in #${name}. Choose another room with --in.`);
    const hasSources = options.sources !== undefined;
    await waitingFor(hasSources ? 'Reading the sources' : 'Starting', stage.runtime.start());
    if (ask !== undefined) {
      const exchange = new Exchange(stage, { author, conversation, text: ask });
      await waitingFor(hasSources ? 'Reading the sources and answering' : 'Answering', stage.atRest(exchange.thread));
      return exchange.answered();
    }
    if (options.tour) return tour(stage);
    server = await serveDemo(stage, { port: options.port, inspectorUrl: inspectorUrl(process.env) });
    printProblems(stage.runtime);
    await invite(server, options.open);
    return interrupted;
  };
  try {
    // Ctrl-C is how the web demo is meant to end.
    if ((await Promise.race([interrupted, run()])) === 'interrupted' && !server) process.exitCode = 130;
  } finally {
    await server?.close();
    await stage.close();
    forget();
    printProblems(stage.runtime);
  }
}

async function invite({ link, ticket }: ConsoleServer, mayOpen: boolean): Promise<void> {
  console.log(`The demo is running, on a Slack workspace on this machine. Ctrl-C ends it.\n\n  ${link}\n`);
  // With no browser to be found, the link above still serves.
  if (mayOpen && process.stdout.isTTY) await open(ticket).catch(() => {});
}

function pick(option: string, name: string, choices: Record<string, string>): string {
  const chosen = new Map(Object.entries(choices)).get(name.toLowerCase().replace(/^[#@]/, ''));
  return chosen ?? usage(`${option} must be one of: ${Object.keys(choices).join(', ')}.`);
}

function usage(message: string): never {
  throw new ThreadworkError('bad_usage', message);
}

/** A withheld file or a refused key explains an answer, so the runtime's warnings are passed on. */
function printProblems(runtime: RuntimeProcess): void {
  const lines = runtime.log.match(/^\{.*\}$/gm) ?? [];
  runtime.log = '';
  for (const line of lines) {
    const problem = LogLine.safeParse(JSON.parse(line)).data;
    if (problem) complain(`${problem.msg}${problem.code ? ` (${problem.code})` : ''}`);
  }
}
