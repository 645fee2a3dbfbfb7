import { barToDeciding } from '../../access/authority.js';
import type { Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import { hasCode } from '../../errors.js';
import type { Log } from '../../log.js';
import type { Closing, Lapse, Proposal } from '../../persistence/action-records.js';
import type { ReviewInput } from '../../persistence/input-records.js';
import type { ReadTables, Writes } from '../../persistence/store.js';
import { restoreOf } from '../../persistence/upkeep-records.js';
import { PRESSES } from '../../wording/actions.js';
import { NOTICES } from '../../wording/notices.js';
import { Alarm } from '../alarm.js';
import type { Channel, Press } from '../channel.js';
import type { Supervisor } from '../hosting/supervisor.js';
import type { Change } from '../job.js';
import { nextInputId } from '../turn/inputs.js';
import { stakeOf } from './action.js';
import { parseButtons } from './proposals.js';

interface ReviewParts {
  store: ReadTables;
  supervisor: Supervisor;
  channel: Channel;
  clock: Clock;
  log: Log;
  policy: () => Policy;
}

/** Turns a press, or a proposal's lapse, into an input of its Work. */
export class Reviews {
  /** Works that are set aside. Their lapses are left as they are. */
  readonly #damaged = new Set<string>();
  readonly alarm: Alarm;

  constructor(private readonly parts: ReviewParts) {
    this.alarm = new Alarm(parts.clock, () => {
      const next = this.#next(parts.store);
      return next && { at: next.at, ring: () => this.#lapse(next) };
    });
  }

  /** Resolves once it is on disk. One that does not count is answered to the presser alone. */
  async press(press: Press): Promise<void> {
    const { supervisor, channel } = this.parts;
    const named = parseButtons(press.value);
    let answer: string | undefined = PRESSES.unknown;
    const decide = () => {
      const proposal = named && this.parts.store.proposals.get([named.work, named.proposal]);
      if (!proposal || !this.#isItsCard(named, proposal, press)) return undefined;
      const decided = this.#decide(named.work, proposal, press);
      answer = decided.answer;
      return decided.change;
    };
    try {
      if (named) await supervisor.change(named.work, decide);
    } catch (error) {
      if (!hasCode(error, 'store_unreadable')) throw error;
      answer = NOTICES.setAside;
    }
    if (answer) void channel.whisper?.(press, press.by, { markdown: answer });
  }

  #isItsCard({ work, hash }: { work: string; hash: string }, proposal: Proposal, press: Press): boolean {
    const { card, request } = proposal;
    // A card can be pressed before its receipt is written.
    const posted = this.parts.store.receipts.get([work, request.id, card.key])?.message ?? press.message;
    return hash === proposal.hash && card.conversation === press.conversation && posted === press.message;
  }

  #decide(work: string, proposal: Proposal, press: Press): { answer?: string; change?: Change } {
    const { store, clock, policy } = this.parts;
    const { by, approves, message } = press;
    const at = clock.now();
    const save =
      (changes: Partial<Proposal>): Writes =>
      (tables) =>
        tables.proposals.put([work, proposal.id], { ...proposal, ...changes });
    if (proposal.closed) return { answer: PRESSES.closed(proposal.closed.as) };
    if (proposal.expiresAt <= (restoreOf(store)?.at ?? 0)) return { answer: PRESSES.closed('restored') };
    if (proposal.decision) return { answer: PRESSES.decided };
    if (at >= proposal.expiresAt) return { answer: PRESSES.closed('expired') };
    const assignees = proposal.actions.flatMap((action) => stakeOf(action).assignees);
    const bar = barToDeciding({ ...proposal, assignees }, press, policy().owner.account);
    if (bar) return { answer: PRESSES[bar], change: { writes: save({ refused: { ...proposal.refused, [by]: at } }) } };
    const decision = { approved: approves, by, at, message };
    return { change: this.#input(work, proposal, approves ? 'approved' : 'rejected', by, save({ decision })) };
  }

  #next({ lapses }: ReadTables): Lapse | undefined {
    const isUsable = ({ work }: Lapse) => !this.#damaged.has(work);
    const [first] = lapses.listIntact([], { limit: 1 });
    return first && isUsable(first) ? first : lapses.listIntact([]).find(isUsable);
  }

  async #lapse({ at, work, proposal: id, as }: Lapse): Promise<boolean> {
    const { store, supervisor, log } = this.parts;
    const writes: Writes = ({ lapses }) => lapses.remove([at, work, id]);
    try {
      await supervisor.change(work, () => {
        if (!store.lapses.has([at, work, id])) return undefined;
        const proposal = store.proposals.require([work, id]);
        return proposal.closed ? { writes } : this.#input(work, proposal, as, proposal.requester, writes);
      });
      return true;
    } catch (error) {
      log.error({ work, error }, 'A proposal could not be closed');
      if (hasCode(error, 'store_unreadable')) this.#damaged.add(work);
      return this.#damaged.has(work);
    }
  }

  #input(work: string, { id: proposal, thread }: Proposal, as: Closing, author: string, also: Writes): Change {
    const { store, clock } = this.parts;
    const id = nextInputId(store, work);
    const input: ReviewInput = { id, kind: 'review', author, at: clock.now(), destination: thread, proposal, as };
    return {
      events: [{ type: 'input', input: id }],
      writes(tables) {
        also(tables);
        tables.inputs.put([work, id], input);
      },
    };
  }
}
