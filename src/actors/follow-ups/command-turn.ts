import { Gate } from '../../access/gate.js';
import { PUBLIC, union } from '../../access/labels.js';
import type { FollowUp } from '../../persistence/follow-up-records.js';
import { isSameThread } from '../../persistence/links.js';
import type { Writes } from '../../persistence/store.js';
import { profilesOf } from '../../tools/assignees.js';
import { followUpCommandIn, mayBeTime, type FollowUpCommand } from '../../tools/follow-up-commands.js';
import { readBoard } from '../../tools/task-board.js';
import { tasksCalled } from '../../tools/task-commands.js';
import { describe, FOLLOW_UPS, shortIdOf } from '../../wording/follow-ups.js';
import { TASKS } from '../../wording/tasks.js';
import { deliver } from '../delivery/effects.js';
import { commandReply } from '../delivery/rendered.js';
import type { FeatureParts } from '../feature.js';
import type { AtDesk } from '../goals/desk.js';
import { goalsAt, isOnePerson } from '../goals/trunk.js';
import type { Outcome } from '../job.js';
import { keepNames, namesOf } from '../names.js';
import { closeFollowUp, putFollowUp } from './rows.js';
import { confirmation, prepare, told } from './setting.js';
import { followUpsIn, isOpen, stateOf } from './standing.js';

const SHOWN = 25;

/** The turn of a command about follow-ups. Nothing, if the message is none, or is better left to the model. */
export async function runCommand(parts: FeatureParts, at: AtDesk, words: string): Promise<Outcome | undefined> {
  const command = followUpCommandIn(words, { at: at.input.at, timeZone: at.scope.requester.timeZone });
  if (command?.name === 'set') return set(parts, at, command);
  return command && (command.name === 'list' ? list(parts, at) : cancel(parts, at, command));
}

/** A model can tell what "this" is, and whom to chase. So with one, only what leaves nothing to tell is taken here. */
async function set(
  parts: FeatureParts,
  at: AtDesk,
  { verb, readings }: Extract<FollowUpCommand, { name: 'set' }>,
): Promise<Outcome | undefined> {
  const { job, input, scope } = at;
  const isLastChance = parts.provider.hasNoModel === true || goesToGoal(parts, at);
  const [likeliest] = readings;
  if (verb === 'follow' ? !likeliest && !isLastChance : !likeliest || !isLastChance) return undefined;
  if (!likeliest) return say(parts, at, FOLLOW_UPS.when.unknown);
  const board = likeliest.subject ? await readBoard(parts, new Gate(scope.clearance), job.signal) : undefined;
  const matched = readings.map((one) => ({ ...one, ...tasksCalled(one.subject, board?.tasks ?? [], input.author) }));
  const { subject, waitsFor, candidates, isExact } = matched.find((one) => one.isExact) ?? matched[0] ?? NO_READING;
  const [task, second] = candidates;
  if (!isLastChance && subject !== '' && (!isExact || second)) return undefined;
  if (board?.problems.includes(TASKS.unreadable)) return say(parts, at, TASKS.unreadable);
  if (second) return say(parts, at, FOLLOW_UPS.whichTask);
  if (!task && mayBeTime(subject)) return say(parts, at, FOLLOW_UPS.when.unknown);

  const mentioned = parts.channel.mentionsIn?.(new Gate(scope.clearance).admit(input.text) ?? '') ?? [];
  const chase =
    verb === 'remind' ? [input.author] : (await profilesOf(parts.channel, mentioned)).map(({ account }) => account);
  const wisher = { request: input, timeZone: scope.requester.timeZone, clearance: scope.clearance };
  const prepared = await prepare(parts, { waitsFor, task, chase }, wisher);
  // "When the contract changes" may name a source in words that only a model can match.
  if ('problem' in prepared)
    return isLastChance || prepared.problem !== FOLLOW_UPS.noSource ? say(parts, at, prepared.problem) : undefined;
  const names = await keepNames(parts.channel, [input.author], scope.room);
  return deliver('drafted', job.work, confirmation(parts, input, prepared), (tables) => {
    names(tables);
    putFollowUp(tables, prepared.followUp);
  });
}

/** In a DM with an open job, whatever is no command is added to that job, and no turn would see it. */
function goesToGoal({ store, clock }: FeatureParts, { job: { work }, scope: { room } }: AtDesk): boolean {
  const place = { work, conversation: room.audience.conversation, isWhole: true };
  return isOnePerson(room.audience) && goalsAt(store, place, clock.now()).some((goal) => goal.isOpen);
}

const NO_READING = { subject: '', waitsFor: { when: '' }, candidates: [], isExact: false };

/** Their own in this conversation, and those of this thread that were never delivered. */
async function list(parts: FeatureParts, at: AtDesk): Promise<Outcome> {
  const { job, input, scope } = at;
  const { store, channel, sources } = parts;
  const isHere = ({ thread }: FollowUp) => isSameThread(thread, input.destination);
  const own = followUpsIn(store, { conversation: input.destination.conversation }).filter(
    (one) =>
      one.requester === input.author && (isOpen(store, one) || (isHere(one) && stateOf(store, one) === 'failed')),
  );
  const shown = own.slice(-SHOWN);
  const gate = new Gate(scope.clearance);
  const tasks = shown.some(({ task }) => task) ? (await readBoard(parts, gate, job.signal)).tasks : [];
  const { evidence } = gate;
  const nameOf = await namesOf(
    channel,
    shown.flatMap(({ chase }) => chase),
  );
  const urls = new Set<string>();
  const lines: string[] = [];
  for (const one of shown) {
    const { trigger } = one;
    const title = tasks.find(({ id, list: { entry } }) => id === one.task?.item && entry.id === one.task.list)?.title;
    const passages = trigger.type === 'source' ? await sources.read(scope.clearance, trigger.source) : [];
    const hidesSource = gate.admitAll(passages.slice(0, 1)).length === 0;
    const url = isHere(one) ? undefined : channel.linkTo?.(one.thread);
    if (url) urls.add(url);
    const about = describe({
      ...one,
      title,
      hidesSource,
      chased: one.chase.filter((account) => account !== one.requester).map(nameOf),
    });
    lines.push(FOLLOW_UPS.line(one.id, about, stateOf(store, one), url));
  }
  const reply = { markdown: FOLLOW_UPS.list(lines, own.length), knownUrls: urls, fallback: TASKS.noLongerShown };
  const made = { labels: union(input.text.labels, [PUBLIC], gate.labels), evidence };
  return commandReply(channel, at, 'follow-ups', made, reply);
}

/** With no ID, it is about this thread, or else about the whole conversation. The owner may cancel anyone's by its ID. */
function cancel(parts: FeatureParts, at: AtDesk, { id, all }: Extract<FollowUpCommand, { name: 'cancel' }>): Outcome {
  const { store, policy, clock } = parts;
  const { author, destination } = at.input;
  const open = followUpsIn(store, { conversation: destination.conversation }).filter((one) => isOpen(store, one));
  const own = open.filter(({ requester }) => requester === author);
  const here = own.filter(({ thread }) => isSameThread(thread, destination));
  const named = id ? open.filter((one) => shortIdOf(one.id) === id) : here.length > 0 ? here : own;
  const meant = named.filter(({ requester }) => requester === author || author === policy().owner.account);
  if (meant.length === 0) return say(parts, at, named.length > 0 ? FOLLOW_UPS.notYours : FOLLOW_UPS.noneToCancel);
  if (meant.length > 1 && !all) return say(parts, at, FOLLOW_UPS.which);
  const ids = meant.map((one) => one.id);
  return say(parts, at, FOLLOW_UPS.cancelled(ids), (tables) => {
    for (const one of ids) closeFollowUp(tables, one, 'cancelled', clock.now());
  });
}

function say(parts: FeatureParts, { job, input }: AtDesk, markdown: string, writes?: Writes): Outcome {
  return deliver('drafted', job.work, told(parts, input, 'follow-ups', markdown), writes);
}
