import { wantsTurn, type HandledInput, type Input, type SpokenInput } from '../../persistence/input-records.js';
import { putLink } from '../../persistence/links.js';
import type { Link, Thread } from '../../persistence/records.js';
import { wasRemoved } from '../../persistence/upkeep-records.js';
import { digest } from '../../text.js';
import { isSeparate } from '../../tools/command-words.js';
import { commandIn } from '../../tools/commands.js';
import { isNamedCancel } from '../../tools/follow-up-commands.js';
import { NOTICES } from '../../wording/notices.js';
import type { Channel, Incoming, Message, Reply } from '../channel.js';
import { noticeText } from '../delivery/effects.js';
import { knownGoal, type KnownGoal } from '../goals/trunk.js';
import { together, type Change } from '../job.js';
import { inputOf, isAddressed, kindOf, linkAfter, MAX_INPUT_CHARS, mayBeCommand, newLink } from './addressing.js';
import { commandContext, obeying, type CommandingParts, type Reach } from './commanding.js';
import { edit, erase, eraseAnswer, isPending, isSameText, standingOf, type Standing } from './revisions.js';

/** Far more than people type in one thread, and it bounds a snapshot. */
export const MAX_PENDING = 200;

export interface AdmissionParts extends CommandingParts {
  channel: Channel;
}

type Bar = 'redirected' | 'unverified' | 'trial_person' | 'trial_channel';

/** What is known of a message from outside its Work. */
export interface Circumstances extends Reach {
  /** Set if the author may not ask where they did. */
  barred?: Bar;
  /** The trial leaves out the author or the room, so what they say among themselves is only context. */
  isOnlooker?: boolean;
}

export type Arrival = Exclude<Incoming, { type: 'deleted' }>;

/** Decides what one arrival changes in its Work. It runs in the Work's mailbox, so what it reads stays true. */
export class Admission {
  readonly #standing: Standing;

  constructor(
    private readonly parts: AdmissionParts,
    work: string,
  ) {
    this.#standing = standingOf(parts.store, work, parts.clock.now());
  }

  /** `stray`: it is not addressed, and its thread has no Work. */
  decide(incoming: Incoming, circumstances: Circumstances): Change | 'stray' | undefined {
    const { store } = this.parts;
    const id = incoming.type === 'deleted' ? incoming.id : incoming.message.id;
    const known = store.inputs.get([this.#standing.work, id]);
    if (known?.kind === 'deleted') return undefined;
    if (incoming.type === 'deleted') {
      if (incoming.post !== undefined) return eraseAnswer(store, this.#standing, incoming.post);
      return erase(this.#standing, known, { id, kind: 'deleted' });
    }

    const { message } = incoming;
    if (circumstances.barred && message.fromApp) return undefined;
    if (!known) return this.#arrive(incoming, circumstances);
    if (!('revision' in known) || known.kind === 'private') return undefined;
    if (known.kind !== 'handled') return this.#revise(known, incoming, circumstances);
    // "Too long" is often answered by an edit, and so is a command that was meant as a question.
    const isEdited =
      known.digest !== undefined && message.revision > known.revision && digest(message.text) !== known.digest;
    return isEdited ? this.#arrive(incoming, circumstances) : undefined;
  }

  /** Applies a command that was given in another thread of the same DM. Returns what was unanswered here. */
  obey(message: Message): { change: Change; pending: readonly SpokenInput[] } {
    const context = commandContext(this.parts, this.#standing, message, {});
    const { withdraw: inputs } = commandIn(message.words, this.parts.assistantName)?.run(context) ?? {};
    return { change: obeying(this.#standing, message, { reply: '', withdraw: inputs }), pending: context.pending };
  }

  /** A message that is stored already. It is heard anew only if it is addressed and has never been answered. */
  #revise(known: SpokenInput, arrival: Arrival, circumstances: Circumstances): Change | undefined {
    const { message } = arrival;
    const isNewer = message.revision > known.revision;
    // History was only read. Its own event, when it comes, is as good as new.
    const isFirstEvent = known.kind === 'history' && message.revision === known.revision;
    if (!isNewer && !isFirstEvent) return undefined;

    const pending = isPending(this.#standing, known.id);
    const asks = isAddressed(message) && !this.#predates(arrival);
    const next = { ...known, ...inputOf(message, pending && asks && known.kind === 'reply' ? 'request' : known.kind) };
    const isNews = known.kind === 'history' || !isSameText(known, next);
    const refusal =
      circumstances.barred ?? (message.text.length > MAX_INPUT_CHARS && (asks || pending) ? 'too_long' : undefined);
    if (refusal && isNews) return erase(this.#standing, known, this.#refusal(message, refusal));

    const revision = edit(this.#standing, known, next);
    const again = asks && isNews && !pending && !this.#wasAnswered(known) && this.#arrive(arrival, circumstances);
    if (again && again !== 'stray') return together(revision, again);
    return isNewer ? revision : undefined;
  }

  #arrive(arrival: Arrival, circumstances: Circumstances): Change | 'stray' | undefined {
    const { barred } = circumstances;
    const { message } = arrival;
    const { work, current, queue } = this.#standing;
    const { conversation, thread } = message.thread;
    const stored = this.parts.store.links.get([conversation, thread]);
    const predates = this.#predates(arrival);
    if (predates && (!stored || message.direct || wasRemoved(this.parts.store, message))) return undefined;
    if (!stored && !isAddressed(message)) return 'stray';

    const before = stored ?? newLink(work, message);
    const link = predates ? before : linkAfter(message, before);
    // Nothing more is kept of a channel's thread whose only request was turned away.
    const isLinked = stored !== undefined || !barred || message.direct;
    const save = (input: Input, changes?: Partial<Link>): Change => ({
      events: wantsTurn(input) ? [{ type: 'input', input: input.id }] : [],
      writes(tables) {
        tables.inputs.put([work, input.id], input);
        if (isLinked) putLink(tables, conversation, { ...link, ...changes });
      },
    });
    if (predates) return save(inputOf(message, 'context'));
    if (barred) return save(this.#refusal(message, barred));
    if (circumstances.isOnlooker) return save(inputOf(message, 'context'));

    const goals = this.#openGoalsIn(message.thread).filter(() => !message.fromApp && !message.opensWithOtherMention);
    const isAsked = goals.some(({ state, asked }) => state === 'blocked' && asked === message.author);
    const own = goals.filter(({ requester }) => requester === message.author);
    const command = commandIn(message.words, this.parts.assistantName);
    const isCommand = mayBeCommand(message, link) || (command?.isAboutWork && own.length > 0);
    const result =
      isCommand &&
      command?.run({
        ...commandContext(this.parts, this.#standing, message, circumstances),
        isAsked: isAsked || before.asked === message.author,
      });
    if (result) {
      const handled = handledInput(this.parts.channel, message, result.explains ? 'why' : 'command', {
        markdown: result.reply,
      });
      const mutes = result.muted !== undefined && message.id >= (link.mutedBy ?? '');
      return together(
        obeying(this.#standing, message, result),
        save(handled, mutes ? { muted: result.muted, mutedBy: message.id } : {}),
      );
    }
    // The assistant has invited each of these, whatever the thread's own rules.
    const isInvited =
      isAsked ||
      isNamedCancel(message.words) ||
      own.some(({ state }) => state === 'clarifying') ||
      (link.joined !== undefined && isSeparate(message.words, this.parts.assistantName));
    const input = {
      ...inputOf(message, kindOf(message, before, isInvited)),
      missed: arrival.type === 'seen' && arrival.missed,
    };
    if (!wantsTurn(input)) return save(input);
    if (message.text.length > MAX_INPUT_CHARS) return save(this.#refusal(message, 'too_long'));
    return save(queue.length + (current ? 1 : 0) >= MAX_PENDING ? this.#refusal(message, 'queue_full') : input);
  }

  #openGoalsIn({ conversation, thread }: Thread): KnownGoal[] {
    const { store } = this.parts;
    const open = store.threadGoals.listIntact([conversation, thread]).filter((id) => store.openGoals.has([id]));
    return open.flatMap((id) => knownGoal(store, id) ?? []);
  }

  /** A change or a read can turn up any old message. None from before the first start, or since removed, is answered. */
  #predates({ type, message }: Arrival): boolean {
    if (wasRemoved(this.parts.store, message)) return true;
    return type === 'seen' && message.at < this.parts.store.times.require(['first_start']);
  }

  #wasAnswered({ id }: SpokenInput): boolean {
    return this.parts.store.receipts.list([this.#standing.work, id]).some(({ outcome }) => outcome !== 'withdrawn');
  }

  #refusal(message: Message, why: Bar | 'too_long' | 'queue_full'): HandledInput {
    const { channel, policy } = this.parts;
    if (why === 'trial_person' || why === 'trial_channel') {
      const markdown = why === 'trial_person' ? NOTICES.trial.person : NOTICES.trial.channel;
      const sharedBy = why === 'trial_person' ? message.author : `${message.author} ${message.thread.conversation}`;
      return { ...handledInput(channel, message, 'trial', { markdown }), sharedBy };
    }
    const notices = {
      redirected: NOTICES.redirect(policy().directMessages.forum),
      unverified: { markdown: NOTICES.unverified },
      too_long: { markdown: NOTICES.tooLong(MAX_INPUT_CHARS) },
      queue_full: { markdown: NOTICES.queueFull(MAX_PENDING) },
    };
    return handledInput(channel, message, why, notices[why]);
  }
}

export function handledInput(
  channel: Channel,
  message: Message,
  reason: HandledInput['reason'],
  notice: Reply,
): HandledInput {
  const { id, author, at, revision, thread: destination, text } = message;
  const mayBeEdited = ['command', 'why', 'too_long', 'queue_full'].includes(reason);
  const handled = { id, author, at, revision, destination, reason, notice: noticeText(channel, notice) };
  return { ...handled, kind: 'handled', digest: mayBeEdited ? digest(text) : undefined };
}
