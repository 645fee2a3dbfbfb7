// The one outbound call: when it is made, and what follows from its end.
import type { Clock } from '../../clock.js';
import type { Item } from '../../persistence/personal-records.js';
import type { Thread } from '../../persistence/records.js';
import type { Store } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { OUTBOX } from '../../wording/personal.js';
import { knownGoal } from '../goals/trunk.js';
import { routeOf } from './conversation.js';
import type { Telephone } from './line.js';
import { isAsRead } from './offers.js';
import { changeItem, changeReach, reachIn, unheardIn } from './outbox.js';
import { backoffAfter, isCallingTime, isWithin, RECENT_MS } from './ways.js';

/** How long a result waits for the others that were asked for by phone, so that one call brings them all. */
const BATCH_MS = 5 * 60_000;

interface CallbackParts {
  store: Store;
  clock: Clock;
  telephone: Telephone;
  /** Posts fixed wording, once for each `id`. */
  say: (id: string, thread: Thread, markdown: string) => Promise<void>;
}

export class Callbacks {
  constructor(private readonly parts: CallbackParts) {}

  /** Takes in the end of the last call. One that a kill kept from being dialled is forgotten, and decided afresh. */
  async settle(conversation: string): Promise<void> {
    const { store, clock, telephone, say } = this.parts;
    const { call, callWanted } = reachIn(store, conversation);
    if (callWanted && (telephone.unlockedAt() ?? 0) > callWanted.at)
      await store.commit((tables) => changeReach(tables, conversation, () => ({ callWanted: undefined })));
    const outcome = call && telephone.outcomeOf(call.id);
    if (!call || outcome === 'pending') return;
    const isMissed = outcome === 'missed';
    const wanted = outcome && callWanted && call.wantedAt === callWanted.at ? callWanted : undefined;
    if (wanted && isMissed && ['sms', 'telegram'].includes(routeOf(wanted.thread) ?? ''))
      await say(`missed/${call.id}`, wanted.thread, OUTBOX.missedCall);
    await store.commit((tables) => {
      changeReach(tables, conversation, (reach) => ({
        call: undefined,
        ...(wanted?.at === reach.callWanted?.at && { callWanted: undefined }),
        ...(outcome === 'answered' && { misses: 0, notBefore: 0 }),
        ...(isMissed && { misses: reach.misses + 1, notBefore: clock.now() + backoffAfter(reach.misses + 1) }),
      }));
      // Even an answered call has missed whatever is still unheard after it.
      for (const item of outcome ? unheardIn(tables, conversation) : [])
        if (call.items.includes(item.subject))
          changeItem(tables, conversation, item, ({ misses }) => ({ misses: misses + 1 }));
    });
  }

  /** Calls if the owner has asked for that, or if these items have waited long enough. */
  async consider(conversation: string, listed: readonly Item[], timeZone: string | undefined): Promise<void> {
    const { store, clock, telephone } = this.parts;
    const now = clock.now();
    const reach = reachIn(store, conversation);
    const { call, callWanted } = reach;
    if (call || telephone.isInUse()) return;
    const isDay = timeZone !== undefined && isCallingTime({ now, timeZone });
    const items = listed.filter((item) => isDay && isAsRead(store, conversation, item));
    // A request that was caught up hours later must not wake anyone.
    const isWanted = callWanted && (isWithin(RECENT_MS, callWanted.at, now) || isDay);
    const isDue =
      items.some(({ at }) => !isWithin(BATCH_MS - 1, at, now)) ||
      (items.length > 0 && !this.#isMoreComing(conversation));
    if (!isWanted && !isDue) return;
    const id = digest(JSON.stringify([conversation, now, reach, items]));
    const next = { id, items: items.map(({ subject }) => subject), wantedAt: callWanted?.at };
    await store.commit((tables) => changeReach(tables, conversation, () => ({ call: next })));
    // The owner may have rung in meanwhile. A call that is not dialled is forgotten at the next look.
    if (!telephone.isInUse()) await telephone.dial(id);
  }

  /** A goal that has just ended is not in the outbox until its report has had its turn in the thread. */
  #isMoreComing(conversation: string): boolean {
    const { store } = this.parts;
    const link = store.links.getIntact([conversation, 'phone']);
    return (
      (link !== undefined && store.unfinished.has([link.work])) ||
      store.openGoals
        .listIntact([])
        .flatMap((id) => knownGoal(store, id) ?? [])
        .some(({ thread, isOpen, state }) => isOpen && state !== 'blocked' && routeOf(thread) === 'phone')
    );
  }
}
