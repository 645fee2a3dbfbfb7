import { Labelled, type Evidence } from '../../access/gate.js';
import { pause } from '../../clock.js';
import { hasCode, unlessDamaged } from '../../errors.js';
import type { Erasure } from '../../persistence/memory-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { eraseFreeText } from '../actions/proposals.js';
import { Alarm, type Due } from '../alarm.js';
import type { FeatureParts } from '../feature.js';
import { erase, eraseTurn, standingOf } from '../intake/revisions.js';
import type { Change } from '../job.js';
import { retireSession } from '../turn/session.js';

/** Works that are gone through at once, so that a large store does not hold up an acknowledgement. */
const PAGE = 50;

type IsGone = (evidence: Evidence) => boolean;

/** Takes a forgotten item's words out of every transcript, draft and reply that was made from it. */
export class Erasures {
  readonly #stopping = new AbortController();
  readonly alarm: Alarm;

  constructor(private readonly parts: Pick<FeatureParts, 'store' | 'supervisor' | 'clock' | 'log'>) {
    this.alarm = new Alarm(parts.clock, () => this.#next());
  }

  stop(): Promise<void> {
    this.#stopping.abort();
    return this.alarm.stop();
  }

  #next(): Due | undefined {
    const { store, log } = this.parts;
    const hasEnded = ({ owner, attempt }: { owner: string; attempt: number }) => attemptOf(store, owner) !== attempt;
    const due = store.erasures.listIntact([]).filter(({ underWay }) => !underWay || underWay.some(hasEnded));
    if (due.length === 0) return undefined;
    const failed = (error: unknown) => {
      log.error({ error }, 'Forgotten words are still in the store. Erasing them will be tried again');
      return false;
    };
    return { at: 0, ring: () => this.#sweep(due).catch(failed) };
  }

  async #sweep(due: readonly Erasure[]): Promise<boolean> {
    const { store, clock } = this.parts;
    const { signal } = this.#stopping;
    const awaited = due.flatMap(({ underWay = [] }) => underWay);
    const isFirst = due.some(({ underWay }) => !underWay);
    // Noted before any row is read, so that a turn is either found stored or waited for.
    const underWay = isFirst
      ? turnsUnderWay(store)
      : awaited.filter((one) => attemptOf(store, one.owner) === one.attempt);
    const owners = isFirst
      ? [...store.works.keys([]), ...store.goalStates.keys([])].map(String)
      : awaited.map(({ owner }) => owner);

    for (const { message } of due) if (message) await this.#eraseMessage(message);
    const isGone: IsGone = ({ revision }) => due.some((erasure) => erasure.revision === revision);
    for (const [index, owner] of [...new Set(owners)].entries()) {
      if (index % PAGE === PAGE - 1) await pause(clock, 0, signal);
      if (signal.aborted) return false;
      const { turns, replies } = madeFrom(store, owner, isGone);
      if (turns.length + replies.length > 0)
        await this.#change(owner, () => ({ writes: (tables) => eraseMade(tables, owner, isGone, clock.now()) }));
    }
    await store.commit(({ erasures }) => {
      for (const { revision } of due) {
        if (underWay.length > 0) erasures.put([revision], { revision, underWay });
        else erasures.remove([revision]);
      }
    });
    return true;
  }

  /** To its thread, the message that asked is now as good as deleted. */
  async #eraseMessage({ id, thread }: NonNullable<Erasure['message']>): Promise<void> {
    const { store, clock } = this.parts;
    const workNow = () => store.links.getIntact([thread.conversation, thread.thread])?.work;
    // Its thread may move to another Work while this waits in a mailbox.
    for (let done, work = workNow(); work !== undefined && work !== done; done = work, work = workNow()) {
      const owner = work;
      await this.#change(owner, () => {
        const known = store.inputs.get([owner, id]);
        if (!known || known.kind === 'deleted') return undefined;
        return erase(standingOf(store, owner, clock.now()), known, { id, kind: 'deleted' });
      });
    }
  }

  /** A Work that is set aside has been reported, and is left untouched. */
  async #change(owner: string, decide: () => Change | undefined): Promise<void> {
    await this.parts.supervisor.change(owner, decide).catch((error: unknown) => {
      if (!hasCode(error, 'store_unreadable')) throw error;
    });
  }
}

/** The attempt of a Work or a goal, while a model may be at work for it. */
function attemptOf({ works, goalStates }: ReadTables, owner: string): number | undefined {
  const snapshot = unlessDamaged(() => works.get([owner]) ?? goalStates.get([owner]));
  return snapshot?.value === 'in_turn' || snapshot?.value === 'running' ? snapshot.context.attempt : undefined;
}

function turnsUnderWay(store: ReadTables): NonNullable<Erasure['underWay']> {
  return [...store.unfinished.listIntact([]), ...store.openGoals.listIntact([])].flatMap((owner) => {
    const attempt = attemptOf(store, owner);
    return attempt === undefined ? [] : [{ owner, attempt }];
  });
}

function madeFrom({ sessions, turns, effects }: ReadTables, owner: string, isGone: IsGone) {
  const firstSeen = new Map(
    sessions
      .listIntact([owner])
      .map(({ number, evidence }) => [number, evidence.findIndex(isGone)] as const)
      .filter(([, index]) => index >= 0),
  );
  const all = firstSeen.size > 0 ? turns.listIntact([owner]) : [];
  return {
    turns: all.filter(({ session, restsOn }) => restsOn > (firstSeen.get(session) ?? Infinity)),
    replies: effects.listIntact([owner]).filter(({ rendered }) => rendered?.evidence.some(isGone)),
  };
}

function eraseMade(tables: Tables, owner: string, isGone: IsGone, now: number): void {
  const { turns, replies } = madeFrom(tables, owner, isGone);
  for (const turn of turns) {
    retireSession(tables, owner, turn.session, 'scope_changed');
    eraseTurn(tables, owner, { ...turn, stale: true });
  }
  for (const reply of replies)
    tables.effects.put([owner, reply.input, reply.key], { ...reply, payload: new Labelled('', reply.payload.labels) });
  const numbers = turns.map(({ number }) => number);
  if (numbers.length > 0) eraseFreeText(tables, owner, numbers, now);
}
