import type { Gate } from '../../access/gate.js';
import { conversationLabel, type Clearance } from '../../access/labels.js';
import { conversationsOf, linkOf } from '../../persistence/links.js';
import { startOf } from '../../text.js';
import { NOW_OR_LATER, type Verdict } from '../../wording/goal-prompts.js';
import { namesOf } from '../names.js';
import { isPersonal } from '../personal/conversation.js';
import { needsRepair } from '../repairs/wrong-answer.js';
import type { Scope } from '../scope/scope.js';
import { chooseQuickly } from '../turn/choosing.js';
import { askedBy, isSaid } from '../turn/inputs.js';
import { admitSaid, Recap, type RecapParts } from '../turn/recap.js';
import { OpenSession } from '../turn/session.js';
import type { AtDesk, DeskParts } from './desk.js';
import { goalsAt, isOnePerson, type KnownGoal } from './trunk.js';

const TURNS_SHOWN = 12;
const REACH_MS = 48 * 3_600_000;
const SAID_CHARS = 1000;
const GOALS_TOLD = 10;

export type BrokerParts = DeskParts & RecapParts;

/** Now or later? It sees what was really said, and none of a model's transcript. Doubt or an error means now. */
export async function verdictOn(
  parts: BrokerParts,
  at: AtDesk,
  goals: readonly KnownGoal[],
  mayQueue: boolean,
): Promise<Verdict> {
  const { store, channel, clock, provider } = parts;
  const { job, input, scope } = at;
  if (!provider.choose || (!mayQueue && goals.length === 0) || needsRepair(store, job.work, input.id)) return 'pass';
  const session = OpenSession.blank(job.work, input.destination.conversation, scope.clearance);
  const { gate } = session;
  const asked = askedBy(store, job.work, input);
  session.note({ inputs: asked.map(({ id }) => id) });
  const texts = await Promise.all(asked.map(({ text }) => channel.plain(gate.admit(text) ?? '')));
  const earlier = await new Recap(parts, job, session).missed({ limit: TURNS_SHOWN, since: clock.now() - REACH_MS });
  const said = earlier.said.slice(-TURNS_SHOWN).map(({ by, text }) => ({
    from: by === 'assistant' ? 'the assistant' : by === 'unknown' ? 'someone' : by.name,
    text: startOf(text, SAID_CHARS),
  }));
  const isOpen = goals.some((goal) => goal.isOpen);
  const isAsking = goals.some(({ state }) => state === 'clarifying' || state === 'blocked');
  const options: Verdict[] = mayQueue ? ['pass', 'queue'] : ['pass'];
  if (goals.length > 0) options.push(...(mayQueue ? (['update', 'status'] as const) : (['status'] as const)));
  if (isOpen) options.push('cancel');
  if (isAsking && mayQueue) options.push('ack');
  const message = { from: scope.requester.name, text: texts.join('\n') };
  const question = NOW_OR_LATER.question(said, await told(parts, goals, gate), message, options);
  const chosen = await chooseQuickly(parts, question, options, job);
  return options.find((option) => option === chosen?.choice) ?? 'pass';
}

/**
 * The goals that may be read here, so that an ordinary turn cannot contradict them. A DM's goals in other Works come
 * without their words, since a deletion there would not find this session. The owner's own channels have no deletions.
 */
export async function goalsToTell(parts: BrokerParts, work: string, { room: { audience } }: Scope, gate: Gate) {
  const { store, clock } = parts;
  const goals = readable(conversationsOf(store, work), gate.clearance).flatMap((conversation) => {
    const isWhole = conversation === audience.conversation && isOnePerson(audience);
    return goalsAt(store, { work, conversation, isWhole }, clock.now());
  });
  const isOwn = ({ request }: { request: string }) =>
    (store.inputs.get([work, request])?.kind ?? 'deleted') !== 'deleted';
  return (await told(parts, goals, gate)).map((goal) =>
    isOwn(goal) || isPersonal(audience.conversation) ? goal : { ...goal, words: '' },
  );
}

function readable(conversations: readonly string[], clearance: Clearance): string[] {
  return conversations.filter((conversation) => clearance.includes(conversationLabel(conversation)));
}

async function told({ store, channel }: BrokerParts, goals: readonly KnownGoal[], gate: Gate) {
  const latest = goals.slice(-GOALS_TOLD);
  const nameOf = await namesOf(
    channel,
    latest.map(({ requester }) => requester),
  );
  const all = latest.map(async ({ id, state, requester, thread, inputs: [request = ''] }) => {
    const input = store.inputs.require([linkOf(store, thread).work, request]);
    const words = await channel.plain((isSaid(input) && admitSaid(gate, input)) || '');
    return {
      id,
      state,
      request,
      requester: nameOf(requester),
      words: startOf(words, SAID_CHARS),
    };
  });
  return Promise.all(all);
}
