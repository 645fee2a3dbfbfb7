import { Gate } from '../../access/gate.js';
import { PUBLIC, union } from '../../access/labels.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import type { Preparation } from '../../tools/preparation.js';
import { readBoard, type Board, type BoardParts, type SeenTask } from '../../tools/task-board.js';
import { cellsFor, updateOf } from '../../tools/task-changes.js';
import { meaningOf, taskCommandIn, type TaskCommand } from '../../tools/task-commands.js';
import { taskLine, TASKS } from '../../wording/tasks.js';
import { deliverPlan } from '../delivery/effects.js';
import { commandReply } from '../delivery/rendered.js';
import type { Job, Outcome } from '../job.js';
import { namesOf } from '../names.js';
import type { Provider } from '../provider.js';
import { audienceUnreadable, type Scope } from '../scope/scope.js';
import { targetOf } from './action.js';
import type { Planner } from './planner.js';

const TASKS_SHOWN = 50;
const CANDIDATES_SHOWN = 8;

export interface CommandParts extends BoardParts {
  store: ReadTables;
  planner: Planner;
  provider: Provider;
  assistantName: string;
}

/**
 * The turn of a task command, which needs no model. It takes its place in the queue, since it reads and writes with its
 * author's authority. Nothing, if the message is for the model after all: "due date for the deposit" names no task.
 */
export async function runTaskCommand(
  parts: CommandParts,
  job: Job,
  input: SpokenInput,
  scope: Scope,
  words: string,
): Promise<Outcome | undefined> {
  const { channel, planner, provider } = parts;
  const command = taskCommandIn(words);
  if (!command) return undefined;
  const gate = new Gate(scope.clearance);
  const board = await readBoard(parts, gate, job.signal);
  const changes = planner.preparationFor(job, input);
  const said =
    command.name === 'tasks'
      ? await listing(parts, board, command, input)
      : await prepare(parts, board, command, input, scope, changes);
  if (said === 'no_match' && !provider.hasNoModel) return undefined;

  if (said === 'prepared') {
    const plan = await planner.plan({ job, input, scope, changes, gate, signal: job.signal, by: 'command' });
    if (!plan.ok) return audienceUnreadable(plan, job.context.waits);
    return deliverPlan(job.work, plan.value);
  }
  const answer = said === 'no_match' ? TASKS.noMatch[command.name === 'due' ? 'due' : 'done'] : said.markdown;
  const lines = board.lists.length > 0 ? [answer, ...board.problems] : board.problems;
  const made = { labels: union([PUBLIC], gate.labels), evidence: gate.evidence };
  const sources = command.name === 'tasks' ? board.lists.map(({ layout: { name, url } }) => ({ name, url })) : [];
  const footer = sources.length > 0 ? { label: TASKS.from, sources } : undefined;
  const reply = { markdown: lines.join('\n\n') || TASKS.noList, footer, fallback: TASKS.noLongerShown };
  return commandReply(channel, { job, input, scope }, 'tasks', made, reply);
}

async function listing(
  { channel }: CommandParts,
  { tasks }: Board,
  { everyone }: { everyone: boolean },
  { author }: SpokenInput,
) {
  const open = tasks.filter(({ isDone, cells }) => !isDone && (everyone || cells.assignees.includes(author)));
  const shown = open.slice(0, TASKS_SHOWN);
  const nameOf = everyone ? await namesOf(channel, assigneesOf(shown)) : undefined;
  return {
    markdown: TASKS.open(
      shown.map((task) => taskLine(task, nameOf)),
      open.length,
      everyone,
    ),
  };
}

async function prepare(
  { channel, provider }: CommandParts,
  { tasks, problems }: Board,
  command: Extract<TaskCommand, { rest: string }>,
  { author, at, kind }: SpokenInput,
  { requester: { timeZone } }: Scope,
  changes: Preparation,
): Promise<'prepared' | 'no_match' | { markdown: string }> {
  const { wish, candidates, isExact } = meaningOf(command, tasks, { author, at, timeZone });
  const [task, second] = candidates;
  if (!task) return 'no_match';
  // With no mention it may be only talk. The model's changes are checked against what was asked, and a command's are not.
  if (kind === 'reply' && !isExact && !provider.hasNoModel) return 'no_match';
  // The task that was meant may be in the List that could not be read.
  if (problems.includes(TASKS.unreadable)) return { markdown: TASKS.notChanged };
  if (second) {
    const shown = candidates.slice(0, CANDIDATES_SHOWN);
    const nameOf = await namesOf(channel, assigneesOf(shown));
    return {
      markdown: TASKS.which(
        shown.map((one) => `${taskLine(one, nameOf)} · \`${one.id}\``),
        candidates.length,
      ),
    };
  }
  const cells = cellsFor(task.list.layout, wish, { at, timeZone });
  if ('problem' in cells) return { markdown: cells.problem };
  const action = updateOf(task, cells);
  if (!action) return { markdown: TASKS.alreadySo(task.title) };
  const bar = changes.add(targetOf(action), action);
  return bar ? { markdown: bar === 'too_many_open' ? TASKS.tooManyOpen : TASKS.notChanged } : 'prepared';
}

function assigneesOf(tasks: readonly SeenTask[]): string[] {
  return tasks.flatMap(({ cells }) => cells.assignees);
}
