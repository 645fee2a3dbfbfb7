import { Labelled } from '../../access/gate.js';
import { PUBLIC } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import { wantsTurn, type HandledInput, type Input } from '../../persistence/input-records.js';
import { putLink } from '../../persistence/links.js';
import type { Route } from '../../persistence/personal-records.js';
import type { Thread } from '../../persistence/records.js';
import type { Writes } from '../../persistence/store.js';
import { restoreOf } from '../../persistence/upkeep-records.js';
import { digest } from '../../text.js';
import { NOTICES } from '../../wording/notices.js';
import { PERSONAL } from '../../wording/personal.js';
import type { Channel, Message } from '../channel.js';
import { causeOf, noticeEffect } from '../delivery/effects.js';
import type { Supervisor } from '../hosting/supervisor.js';
import { inputOf, linkAfter, MAX_INPUT_CHARS, newLink } from '../intake/addressing.js';
import { handledInput, MAX_PENDING } from '../intake/admission.js';
import { asideOf } from '../intake/asides.js';
import { commandContext, obeying, openGoalsFor, type CommandingParts } from '../intake/commanding.js';
import { standingOf, withdraw } from '../intake/revisions.js';
import { together, type Change } from '../job.js';
import { pendingIn } from '../spend/telling.js';
import { runCommand } from './commands.js';
import { threadOn } from './conversation.js';
import type { Said } from './line.js';
import { changeReach, reachIn } from './outbox.js';

/** A message that is older than this when it arrives was sent while nobody was listening. */
const MISSED_MS = 2 * 60_000;

function stampOf(input: string): number {
  return Number(/^personal-(\d{14})/.exec(input)?.[1] ?? 0);
}

export interface InboxParts extends CommandingParts {
  supervisor: Supervisor;
  channel: Channel;
  policy: () => Policy;
  route: Route;
  routes: readonly Route[];
}

/** Takes in what the owner says on one channel. Its record, its input and any notice are a single commit. */
export class Inbox {
  constructor(private readonly parts: InboxParts) {}

  async accept(said: Said): Promise<{ input: string; isNew: boolean }> {
    const { store, supervisor, policy, route } = this.parts;
    const thread = threadOn(policy(), route, said.thread);
    // Retention gives a thread a new Work, perhaps while this waits in the old one's mailbox.
    const workNow = () =>
      store.links.get([thread.conversation, thread.thread])?.work ??
      `w${digest(`${thread.conversation} ${thread.thread}`)}`;
    let isNew = false;
    while (!store.arrivals.has([route, said.id])) {
      const work = workNow();
      const goalsNow = () => openGoalsFor(this.parts, work, this.#messageOf(work, thread, said)).map(({ id }) => id);
      const goals = goalsNow();
      const decide = () => {
        // A command must find every open goal held still, and one may have opened while this waited.
        const areHeld = goalsNow().every((id) => goals.includes(id));
        isNew = workNow() === work && areHeld && !store.arrivals.has([route, said.id]);
        return isNew ? this.#arrive(work, this.#messageOf(work, thread, said), said, goals) : undefined;
      };
      await supervisor.change(work, decide, goals);
    }
    return { input: store.arrivals.require([route, said.id]).input, isNew };
  }

  /** What a hold has met gets no answer, now or later. */
  dropHeld(work: string): Promise<void> {
    const { store, supervisor, clock } = this.parts;
    return supervisor.change(work, () =>
      withdraw(standingOf(store, work, clock.now()), pendingIn(store, work).filter(wantsTurn), 'held'),
    );
  }

  /** These services give no order of their own, so an ID is the time of arrival, and always later than the last. */
  #messageOf(work: string, thread: Thread, { id: own, text, at: sent }: Said): Message {
    const { store, clock, policy, route } = this.parts;
    const [[, last] = []] = store.inputs.keys([work], { newestFirst: true, limit: 1 });
    const latest = Math.max(stampOf(String(last)), reachIn(store, thread.conversation).stamp ?? 0);
    const stamp = Math.max(Math.floor(clock.now()), latest + 1);
    const id = `personal-${String(stamp).padStart(14, '0')}-${digest(`${route} ${own}`).slice(0, 8)}`;
    const at = Math.min(sent ?? Infinity, clock.now());
    const author = policy().owner.account ?? '';
    const flags = {
      startsThread: true,
      direct: true,
      fromApp: false,
      mentionsAssistant: false,
      opensWithOtherMention: false,
    };
    return { ...flags, id, thread, author, at, revision: at * 1000, text, words: text };
  }

  #arrive(work: string, message: Message, said: Said, goals: string[]): Change {
    const { store, clock, route } = this.parts;
    const { id, at, thread } = message;
    const { conversation } = thread;
    const link = linkAfter(message, store.links.get([conversation, thread.thread]) ?? newLink(work, message));
    const { input, change = {} } = this.#inputFor(work, message, said, goals);
    const writes: Writes = (tables) => {
      tables.arrivals.put([route, said.id], { input: id, at });
      tables.inputs.put([work, id], input);
      putLink(tables, conversation, link);
      changeReach(tables, conversation, ({ used, stamp = 0 }) => ({
        stamp: Math.max(stamp, stampOf(id)),
        misses: 0,
        notBefore: 0,
        used: route === 'web' ? used : { ...used, [route]: Math.min(clock.now(), Math.max(at, used[route] ?? 0)) },
      }));
    };
    return together({ writes, events: input.kind === 'request' ? [{ type: 'input', input: id }] : [] }, change);
  }

  #inputFor(work: string, message: Message, said: Said, goals: string[]): { input: Input; change?: Change } {
    const { store, channel, clock, route, routes, assistantName } = this.parts;
    const standing = standingOf(store, work, clock.now());
    const handled = (reason: HandledInput['reason'], markdown: string, sharedBy?: string) => {
      const input = { ...handledInput(channel, message, reason, { markdown }), digest: undefined, sharedBy };
      return { input, change: markdown === '' ? {} : this.#notice(input, markdown) };
    };
    // A store that is lost may have answered it, and these services cannot say.
    const restore = restoreOf(store);
    if (restore && message.at < restore.at) return handled('restored', PERSONAL.restored, `${route} ${restore.at}`);
    if (message.text.trim() === '') return handled('no_text', PERSONAL.noText);
    if (message.text.length > MAX_INPUT_CHARS) return handled('too_long', NOTICES.tooLong(MAX_INPUT_CHARS));

    const context = { ...commandContext(this.parts, standing, message, { goals }), thread: message.thread, routes };
    const result = runCommand(message.words, assistantName, context);
    if (result) {
      const { input, change } = handled('command', result.reply);
      return {
        input: { ...input, results: result.results },
        change: together(obeying(standing, message, result), change),
      };
    }
    if (standing.queue.length >= MAX_PENDING) return handled('queue_full', NOTICES.queueFull(MAX_PENDING));
    const text = said.hasMedia ? `${message.text}\n${PERSONAL.mediaNote}` : message.text;
    return { input: { ...inputOf({ ...message, text }, 'request'), missed: clock.now() - message.at > MISSED_MS } };
  }

  /** Its Work is new, and named for a message that only this mailbox can take, so nothing else can be changing it. */
  #notice(input: HandledInput, markdown: string): Change {
    const aside = asideOf(input);
    if (this.parts.store.works.has([aside])) return {};
    // A status may be too long for one message.
    const effects = this.parts.channel.compose({ markdown }).map((text, index) => {
      const name = index === 0 ? input.reason : `${input.reason}-${String(index + 1).padStart(3, '0')}`;
      return noticeEffect(causeOf(input), name, new Labelled(text, [PUBLIC]));
    });
    return {
      others: { [aside]: [{ type: 'notice', input: input.id, effects: effects.map(({ key }) => key) }] },
      writes(tables) {
        tables.inputs.put([aside, input.id], input);
        for (const effect of effects) tables.effects.put([aside, input.id, effect.key], effect);
      },
    };
  }
}
