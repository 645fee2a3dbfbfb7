import { evidenceId, Gate, type Labelled } from '../../access/gate.js';
import { permits } from '../../access/labels.js';
import { mayUseDirect, type Policy } from '../../access/policy.js';
import type { Clock } from '../../clock.js';
import { hasCode } from '../../errors.js';
import { isAtRest } from '../../machines/work-protocol.js';
import { wantsTurn, type Input, type PrivateInput, type SpokenInput } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import type { Channel } from '../channel.js';
import type { Supervisor } from '../hosting/supervisor.js';
import { edit, erase, standingOf } from '../intake/revisions.js';
import type { Change } from '../job.js';
import type { Scope } from '../scope/scope.js';
import { isStrong, type Passage, type Sources } from '../sources.js';
import { inputsWhere } from './inputs.js';
import { questionOf } from './question.js';

/** A restricted passage must be a strong one among the asker's own best, or one further down that holds the whole question. */
const [BEST, MATCHES, NEARLY_ALL] = [3, 8, 0.9];
/** How far back in a thread a passage counts as sent already. */
const MESSAGES_REMEMBERED = 20;

interface PrivatePartParts {
  store: ReadTables;
  supervisor: Supervisor;
  channel: Channel;
  sources: Sources;
  clock: Clock;
  policy: () => Policy;
  assistantName: string;
}

/** The part of an answer that the asker may read and the room may not. It is a Work of its own, found by its ID alone. */
export class PrivateParts {
  constructor(private readonly parts: PrivatePartParts) {}

  /** Starts one if there is a strong match. The room's Work learns nothing either way. */
  async offer(roomWork: string, input: SpokenInput, { requester, clearance, ownClearance }: Scope): Promise<void> {
    const { store, channel, sources, policy } = this.parts;
    if (!channel.directWith || permits(clearance, ownClearance) || !mayUseDirect(policy(), requester)) return;
    const gate = new Gate(ownClearance);
    const { query, topic } = await questionOf(this.parts, roomWork, input, gate);
    const best = await sources.search(ownClearance, query, MATCHES, topic);
    const sent = this.#sentBefore(roomWork, input);
    const isWorthSending = (item: Labelled<Passage>, rank: number) => {
      const passage =
        !permits(clearance, item.labels) && !(item.origin && sent.has(evidenceId(item.origin))) && gate.admit(item);
      return passage && (rank < BEST ? isStrong(passage) : (passage.match ?? 0) >= NEARLY_ALL);
    };
    if (!best.some(isWorthSending)) return;

    const { id, author, at, text, revision, destination } = input;
    const room = { work: roomWork, conversation: destination.conversation, clearance };
    const copy: PrivateInput = {
      id,
      author,
      at,
      text,
      revision,
      room,
      kind: 'private',
      destination: { person: author },
    };
    await this.#change(id, (work) => {
      const original = store.inputs.require([roomWork, id]);
      // It is offered again only when the room answers an edit of the question.
      const isSettled =
        store.inputs.has([work, id]) &&
        (!isAtRest(store.works.require([work]).value) || !store.turns.last([work])?.stale);
      if (isSettled || !wantsTurn(original) || original.revision !== revision) return undefined;
      return { events: [{ type: 'input', input: id }], writes: (tables) => tables.inputs.put([work, id], copy) };
    });
  }

  /** Does to the copy of a message what was just done to the message. */
  follow(id: string): Promise<void> {
    const { store, clock } = this.parts;
    return this.#change(id, (work) => {
      const copy = store.inputs.get([work, id]);
      if (copy?.kind !== 'private') return undefined;
      const original = store.inputs.require([copy.room.work, id]);
      const standing = standingOf(store, work, clock.now());
      if (!('text' in original)) return erase(standing, copy, { id, kind: 'deleted' });
      const { text, revision } = original;
      return revision > copy.revision ? edit(standing, copy, { ...copy, text, revision }) : undefined;
    });
  }

  #sentBefore(roomWork: string, { id, author }: SpokenInput): Set<string> {
    const { store } = this.parts;
    const { turns } = store;
    const isOwn = (other: Input) => wantsTurn(other) && other.author === author;
    const earlier = inputsWhere(store, roomWork, isOwn, { from: id, limit: MESSAGES_REMEMBERED });
    const sent = earlier
      .flatMap((other) => turns.listIntact([workOf(other.id)]))
      .filter((turn) => turn.author === author && turn.outcome === 'drafted' && !turn.stale);
    return new Set(sent.flatMap(({ evidence }) => evidence.map(evidenceId)));
  }

  /** If it is damaged, it has been set aside and reported, and the room must not hear of it. */
  async #change(input: string, decide: (work: string) => Change | undefined): Promise<void> {
    const work = workOf(input);
    await this.parts.supervisor
      .change(work, () => decide(work))
      .catch((error: unknown) => {
        if (!hasCode(error, 'store_unreadable')) throw error;
      });
  }
}

export function workOf(input: string): string {
  return `p${digest(input)}`;
}

export function isPrivatePart(work: string): boolean {
  return work.startsWith('p');
}
