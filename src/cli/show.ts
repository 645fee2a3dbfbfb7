import { isPersonal } from '../actors/personal/conversation.js';
import type { GoalView } from '../views/goal-view.js';
import type { WorkSpend } from '../views/spend.js';
import type { TimelineEntry } from '../views/timeline.js';
import { viewWorkOrGoal, type WorkView } from '../views/work-view.js';
import { FACTS } from '../wording/change-views.js';
import { jobId } from '../wording/goals.js';
import { costInWords } from '../wording/spend.js';
import { columns, localTime, look, type LookOptions } from './looking.js';

const NEW_AT_RECEIPT = [FACTS.readBack, FACTS.problem];

export function show(reference: string, options: LookOptions): Promise<void> {
  return look(options, (viewer) => viewWorkOrGoal(viewer, reference), describe);
}

function describe(view: WorkView | GoalView): string {
  const { timeline } = view;
  const facts = [...(view.kind === 'goal' ? goalFacts(view) : workFacts(view)), ...spendFacts(view.spend)];
  const lines = columns(timeline.map((entry) => [localTime(entry.at), entry.kind, lineOf(entry)]));
  // Words are set off line by line, so that none can pass for an entry.
  const history = lines.flatMap((line, index) => [
    line,
    timeline[index]?.text?.replace(/^/gm, '    | ') ?? [],
    columns(particularsOf(timeline[index])).map((fact) => `    ${fact}`),
  ]);
  return [...columns(facts.filter(([, value]) => value)), '', ...history.flat()].join('\n');
}

function workFacts(work: WorkView): string[][] {
  const { id, state, pending, mergedInto, conversation, thread, threads, people, goals, attention, held } = work;
  const places = threads.length > 0 || !conversation ? threads : [{ conversation, thread }];
  return [
    ['Work', id],
    ['State', pending > 0 ? `${state}, with ${pending} pending` : state],
    ['Note', held ?? ''],
    ['For', work.kind === 'chore' ? (work.purpose ?? '') : ''],
    ['Merged into', mergedInto ?? ''],
    ...places.map((place) => [
      'Where',
      isPersonal(place.conversation.id) ? work.place : `${place.conversation.name}, thread ${place.thread}`,
    ]),
    ['Who', people.map(({ name }) => name).join(', ')],
    ...goals.map((goal) => [
      `Goal ${goal.job}`,
      `${goal.state}${goal.requester ? `, for ${goal.requester.name}` : ''}${goal.subject ? `: ${goal.subject}` : ''}`,
    ]),
    ['Attention', attention?.summary ?? ''],
  ];
}

function goalFacts({
  id,
  job,
  state,
  asked,
  held,
  work,
  conversation,
  thread,
  requester,
  origin,
}: GoalView): string[][] {
  return [
    ['Goal', `${id}, known in Slack as job ${job}`],
    ['State', asked ? `${state}, until ${asked.name} answers` : state],
    ['Note', held ?? ''],
    ['Work', work ?? ''],
    ['Where', conversation ? `${conversation.name}, thread ${thread}` : ''],
    ['For', requester?.name ?? ''],
    ['Why', origin ?? ''],
  ];
}

function spendFacts({ total, turns }: WorkSpend): string[][] {
  if (turns.length === 0) return [];
  const each = turns.map(({ turn, goal, person, cost }) => [
    goal ? `  Goal ${jobId(goal)}` : `  Turn ${turn}`,
    `${costInWords(cost)}, for ${person.name}`,
  ]);
  return [['Spend', costInWords(total)], ...each];
}

/** Each is printed once, where it is new. */
function particularsOf(entry: TimelineEntry | undefined): string[][] {
  if (entry?.kind === 'proposal' && entry.moment !== 'opened') return [];
  const facts = entry?.facts?.filter(({ name }) => entry.kind !== 'receipt' || NEW_AT_RECEIPT.includes(name)) ?? [];
  return facts.flatMap(({ name, value, at, text }) => [
    [name, value ?? (at === undefined ? '' : localTime(at))],
    ...(text?.split('\n').map((line) => ['', `| ${line}`]) ?? []),
  ]);
}

function lineOf(entry: TimelineEntry): string {
  if (entry.kind !== 'transition') return entry.summary;
  return `${entry.from === entry.to ? entry.to : `${entry.from} -> ${entry.to}`} (${entry.event}): ${entry.summary}`;
}
