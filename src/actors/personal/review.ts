// What has become of an item since the last look: the reports of its offers, and its goal.
import type { Clock } from '../../clock.js';
import { unlessDamaged } from '../../errors.js';
import type { Item } from '../../persistence/personal-records.js';
import type { Thread } from '../../persistence/records.js';
import type { Store, Tables, Writes } from '../../persistence/store.js';
import { OUTBOX } from '../../wording/personal.js';
import { isReportWanted } from '../goals/trunk.js';
import type { Supervisor } from '../hosting/supervisor.js';
import { isVoid } from './content.js';
import { routeOf } from './conversation.js';
import { fateOf, isHeard, wasNeverMade } from './offers.js';
import { changeItem, close, ended, enqueue, keyOf, openOffer } from './outbox.js';

export interface ReviewParts {
  store: Store;
  supervisor: Supervisor;
  clock: Clock;
  /** Posts fixed wording, once for each `id`. */
  say: (id: string, thread: Thread, markdown: string) => Promise<void>;
}

export async function review(parts: ReviewParts, conversation: string, item: Item): Promise<void> {
  const { store, clock } = parts;
  if (isHeard(store, item)) return store.commit((tables) => close(tables, conversation, item, 'heard', clock.now()));
  if (isVoid(store, item)) return redo(parts, conversation, item);
  const open = openOffer(item);
  const hasFailed = open !== undefined && fateOf(store, open) === 'failed';
  // One that never reached its service has not used up its route.
  const unmade = item.offers.filter((one) => wasNeverMade(store, one)).map(({ work }) => work);
  if (!hasFailed && unmade.length === 0) return;
  await store.commit((tables) =>
    changeItem(tables, conversation, item, (now) => ({
      state: hasFailed ? 'ready' : now.state,
      offers: (hasFailed ? ended(now) : now.offers).filter(({ work }) => !unmade.includes(work)),
      ...(hasFailed && unmade.includes(open.work) && { unmadeAt: clock.now() }),
    })),
  );
}

/** A goal that still wants it heard is run again, as when a recheck holds its result in Slack. */
export async function redo(parts: ReviewParts, conversation: string, item: Item): Promise<void> {
  const { store, supervisor, clock, say } = parts;
  const { report, origin, wantedIn } = item;
  const writes: Writes = (tables) => supersede(tables, conversation, item, clock.now());
  const isWanted = () => report !== undefined && unlessDamaged(() => isReportWanted(store, report));
  if (report && routeOf(origin) && isWanted())
    await supervisor.change(report.goal, () => ({ events: isWanted() ? [{ type: 'redo' }] : [], writes }));
  else await store.commit(writes);
  if (report && wantedIn) await say(`outdated/${keyOf(item)}`, wantedIn, OUTBOX.outdated(report.goal));
}

/** An answer is owed a reason. A goal will report again, or was cancelled. */
function supersede(tables: Tables, conversation: string, item: Item, at: number): void {
  const { subject, origin, askedAt, kind, number, report, wantedIn } = item;
  // Its goal may have reported the same again since this was decided.
  if (tables.outbox.get([conversation, subject, number])?.report?.attempt !== report?.attempt) return;
  close(tables, conversation, item, 'superseded', at);
  if (kind === 'answer') enqueue(tables, conversation, { subject, origin, askedAt, at, wantedIn, kind: 'unanswered' });
}
