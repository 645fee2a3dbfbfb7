// From a wish to a follow-up and its confirmation. Nothing here stores or posts anything.
import { Gate } from '../../access/gate.js';
import { conversationsIn, PUBLIC, union } from '../../access/labels.js';
import type { Effect } from '../../persistence/effect-records.js';
import type { FollowUp } from '../../persistence/follow-up-records.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import { digest } from '../../text.js';
import type { SeenTask } from '../../tools/task-board.js';
import { whenIn } from '../../when.js';
import { describe, FOLLOW_UPS, shortIdOf, type Described } from '../../wording/follow-ups.js';
import { causeOf } from '../delivery/effects.js';
import { renderedPost, type Ingredients } from '../delivery/rendered.js';
import type { FeatureParts } from '../feature.js';
import { namesOf } from '../names.js';
import { revisionsOf } from '../source-watch.js';
import { followUpsIn, isOpen } from './standing.js';

const MAX_OPEN_IN_THREAD = 10;

export interface Wish {
  waitsFor: { when: string } | { source: string } | 'completion';
  task?: SeenTask;
  chase: string[];
}

/** Who wishes it, and what their room may read. */
export interface Wisher {
  request: SpokenInput;
  timeZone: string;
  clearance: readonly string[];
  /** How many more their thread will have by this same message. */
  adding?: number;
}

export interface Prepared {
  followUp: FollowUp;
  /** In words, and what those were made from. */
  about: Described;
  made: Ingredients;
}

export async function prepare(
  parts: FeatureParts,
  wish: Wish,
  wisher: Wisher,
): Promise<Prepared | { problem: string }> {
  const { store, sources, channel } = parts;
  const { request, adding = 0 } = wisher;
  const { task, chase } = wish;
  const thread = request.destination;
  if (followUpsIn(store, thread).filter((one) => isOpen(store, one)).length + adding >= MAX_OPEN_IN_THREAD)
    return { problem: FOLLOW_UPS.tooMany(MAX_OPEN_IN_THREAD) };
  if (task?.isDone) return { problem: FOLLOW_UPS.doneAlready };
  // The other rooms that this turn happened to read have no bearing on a source.
  const rooms = [thread.conversation, ...sources.conversations()];
  const clearance = wisher.clearance.filter((label) => conversationsIn([label]).every((one) => rooms.includes(one)));
  const gate = new Gate(clearance);
  const waiting = await triggerOf(parts, wish, wisher, gate);
  if ('problem' in waiting) return waiting;

  const core = { ...waiting, chase, task: task && { list: task.list.entry.id, item: task.id } };
  const id = `f${digest(`${request.id} ${JSON.stringify(core)}`)}`;
  const followUp = { ...core, id, thread, clearance, requester: request.author, request: request.id, at: request.at };
  const nameOf = await namesOf(channel, chase);
  const title = task && gate.admit(task.name);
  return {
    followUp,
    about: { ...followUp, title, chased: chase.filter((account) => account !== request.author).map(nameOf) },
    made: { labels: union([PUBLIC], gate.labels), evidence: task ? [task.list.evidence] : [] },
  };
}

async function triggerOf(
  { sources }: FeatureParts,
  { waitsFor, task }: Wish,
  { request, timeZone }: Wisher,
  gate: Gate,
): Promise<Pick<FollowUp, 'trigger' | 'dueAt'> | { problem: string }> {
  if (waitsFor === 'completion') return task ? { trigger: { type: 'completion' } } : { problem: FOLLOW_UPS.noTask };
  if ('when' in waitsFor) {
    const when = whenIn(waitsFor.when, request.at, timeZone);
    if ('problem' in when) return { problem: FOLLOW_UPS.when[when.problem] };
    return { trigger: { ...when.schedule, type: 'time' }, dueAt: when.firstAt };
  }
  const { source } = waitsFor;
  const present = await revisionsOf(sources, gate.clearance, source);
  if (present === '') return { problem: FOLLOW_UPS.noSource };
  // Its name is as restricted as its first passage.
  gate.admitAll((await sources.read(gate.clearance, source)).slice(0, 1));
  return { trigger: { type: 'source', source, revisions: digest(present) } };
}

/** Fixed wording, which anyone may read. It is rendered, so that a later turn is told of it. */
export function told({ channel }: FeatureParts, input: SpokenInput, name: string, markdown: string): Effect[] {
  return renderedPost(
    channel,
    causeOf(input),
    name,
    { labels: [PUBLIC], evidence: [] },
    { markdown, fallback: markdown },
  );
}

export function confirmation(
  { channel }: FeatureParts,
  input: SpokenInput,
  { followUp, about, made }: Prepared,
): Effect[] {
  const reply = { markdown: FOLLOW_UPS.set(describe(about), followUp.id), fallback: FOLLOW_UPS.setUnseen };
  return renderedPost(channel, causeOf(input), `follow-up-${shortIdOf(followUp.id)}`, made, reply);
}
