import type { Policy } from '../access/policy.js';
import type { Clock } from '../clock.js';
import { pendingInputs } from '../machines/work-protocol.js';
import { wantsTurn, type HandledInput, type Input, type Link } from '../persistence/records.js';
import type { ReadTables } from '../persistence/store.js';
import { commandIn } from '../tools/commands.js';
import { NOTICES } from '../wording/notices.js';
import { inputOf, isAddressed, kindOf, linkAfter, MAX_INPUT_CHARS, mayBeCommand, newLink } from './addressing.js';
import type { Channel, Incoming, Message, Reply } from './channel.js';
import { noticeText } from './effects.js';
import { edit, erase, withdraw, type Standing } from './revisions.js';
import type { Change } from './supervisor.js';

/** Far more than people type in one thread, and it bounds a snapshot. */
export const MAX_PENDING = 200;

export interface AdmissionParts {
  store: ReadTables;
  channel: Channel;
  clock: Clock;
  policy: () => Policy;
}

/** Whether the author may write where they did. Only a DM can be refused. */
export type Right = 'allowed' | 'redirected' | 'unverified';

/** Decides what one arrival changes in its Work. It runs in the Work's mailbox, so what it reads stays true. */
export class Admission {
  readonly #standing: Standing;
  readonly #delayed: boolean;

  constructor(
    private readonly parts: AdmissionParts,
    work: string,
  ) {
    const snapshot = parts.store.works.get([work]);
    const context = snapshot?.context ?? { input: null, queue: [], waiting: null };
    this.#standing = { work, now: parts.clock.now(), pending: pendingInputs(context), queued: context.queue };
    this.#delayed = context.waiting !== null || snapshot?.value === 'uncertain_delivery';
  }

  /** `stray`: it is not addressed, and its thread has no Work. */
  decide(incoming: Incoming, right: Right): Change | 'stray' | undefined {
    const { store } = this.parts;
    const id = incoming.type === 'deleted' ? incoming.id : incoming.message.id;
    const known = store.inputs.get([this.#standing.work, id]);
    if (known?.kind === 'deleted' || known?.kind === 'handled') return undefined;
    if (incoming.type === 'deleted') return erase(this.#standing, known, { id, kind: 'deleted' });

    const { message } = incoming;
    const link = store.links.get([message.thread.conversation, message.thread.thread]);
    // A change or a read can turn up any old message. What came before the first start is never answered.
    const predates = incoming.type === 'seen' && message.at < store.times.require(['first_start']);
    if (!link && (predates || !isAddressed(message))) return predates ? undefined : 'stray';
    // A mention that was read as history before its own event came has still to be answered.
    const isOwed = known?.kind === 'history' && !predates && isAddressed(message) && message.revision >= known.revision;
    if (known && !isOwed) {
      if (message.revision <= known.revision) return undefined;
      const isTooLong =
        message.text.length > MAX_INPUT_CHARS && (isAddressed(message) || this.#standing.pending.includes(id));
      if (isTooLong) return erase(this.#standing, known, this.#refusal(message, 'too_long'));
      return edit(store, this.#standing, known, message);
    }
    const arrival = this.#arrive(incoming, link ?? newLink(this.#standing.work, message), right, predates);
    if (known) return together(edit(store, this.#standing, { ...known, kind: 'request' }, message), arrival);
    // A first turn holds the thread's history before any of it is stored, and may hold an older version of this.
    const mayBeHeld = incoming.type === 'seen' && link?.unread && this.#standing.pending.some((other) => id < other);
    return mayBeHeld ? together({ events: [{ type: 'revised' }] }, arrival) : arrival;
  }

  #arrive(incoming: Exclude<Incoming, { type: 'deleted' }>, before: Link, right: Right, predates: boolean): Change {
    const { message } = incoming;
    const link = linkAfter(message, before);
    const save = (input: Input, changes?: Partial<Link>): Change => ({
      events: wantsTurn(input) ? [{ type: 'input', input: input.id }] : [],
      writes: (tables) => {
        tables.inputs.put([link.work, input.id], input);
        tables.links.put([message.thread.conversation, link.thread], { ...link, ...changes });
      },
    });
    if (predates) return message.direct ? {} : save(inputOf(message, 'context'));
    if (right !== 'allowed') return save(this.#refusal(message, right));

    const command = mayBeCommand(message, link) ? commandIn(message.words) : undefined;
    if (command) {
      const result = command(this.#commandContext(message));
      const handled = handledInput(this.parts.channel, message, 'command', { markdown: result.reply });
      return together(withdraw(this.#standing, result.withdraw ?? [], 'stopped'), save(handled, result.link));
    }
    const input = { ...inputOf(message, kindOf(message, before)), missed: incoming.type === 'seen' && incoming.missed };
    if (!wantsTurn(input)) return save(input);
    if (message.text.length > MAX_INPUT_CHARS) return save(this.#refusal(message, 'too_long'));
    return save(this.#standing.pending.length >= MAX_PENDING ? this.#refusal(message, 'queue_full') : input);
  }

  #commandContext({ id, author, direct }: Message) {
    const { store, policy } = this.parts;
    const { work, pending } = this.#standing;
    const earlier = pending.filter((other) => other < id).map((other) => store.inputs.require([work, other]));
    const isOwner = author === policy().owner.account;
    return { author, direct, isOwner, pending: earlier.filter(wantsTurn), delayed: this.#delayed };
  }

  #refusal(message: Message, reason: Exclude<Right, 'allowed'> | 'too_long' | 'queue_full'): HandledInput {
    const notices = {
      redirected: NOTICES.redirect(this.parts.policy().directMessages.forum),
      unverified: { markdown: NOTICES.unverified },
      too_long: { markdown: NOTICES.tooLong(MAX_INPUT_CHARS) },
      queue_full: { markdown: NOTICES.queueFull(MAX_PENDING) },
    };
    return handledInput(this.parts.channel, message, reason, notices[reason]);
  }
}

export function handledInput(
  channel: Channel,
  { id, author, at, thread }: Message,
  reason: HandledInput['reason'],
  notice: Reply,
): HandledInput {
  return { id, author, at, destination: thread, kind: 'handled', reason, notice: noticeText(channel, notice) };
}

function together(first: Change, second: Change): Change {
  return {
    events: [...(first.events ?? []), ...(second.events ?? [])],
    writes(tables) {
      first.writes?.(tables);
      second.writes?.(tables);
    },
  };
}
