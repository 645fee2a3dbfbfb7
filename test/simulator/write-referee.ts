import { isDeepStrictEqual } from 'node:util';
import { CARD_LIFE_MS, isOwn, LATE_MS, mayDecide } from './authority.js';
import type { Card, Ledger, Press, Write } from './ledger.js';
import type { Values } from './lists.js';
import type { Losses } from './losses.js';
import { markOf } from './marks.js';
import { LATEST_LANDING_MS } from './network.js';
import type { People } from './people.js';
import type { Verdict } from './verdict.js';
import { isTick, type Change } from './wishes.js';

/** Longer than the calls between a check and its write take. What changes inside it cannot be seen in time. */
const BLIND_MS = { item: 200, request: 20 };

/** Judges each write as it leaves: who allowed it, what it touches, and whether it is the only one. */
export class WriteReferee {
  constructor(
    private readonly verdict: Verdict,
    private readonly ledger: Ledger,
    private readonly people: People,
    private readonly losses: Losses,
  ) {
    ledger.on('stray', ({ method }) => verdict.require(false, `5: ${method} wrote what nobody had prepared`));
  }

  judge(write: Write) {
    const { verdict, ledger } = this;
    const { change, call } = write;
    const name = `change ${change.number}`;
    const seen = this.#lastReads(change);
    verdict.require(seen.length > 0, `3: ${name} was written without a read just before`);
    verdict.require(
      seen.length === 0 || seen.some((item) => isExact(write, item)),
      `5: ${name} wrote other cells than were asked for: ${JSON.stringify(write.values)}`,
    );
    const isDirect = seen.some((item) => this.#isDirect(write, item));
    const cards = ledger.cards.filter(({ changes }) => changes.includes(change));
    const bars = cards.flatMap(({ presses }) =>
      presses.flatMap((press) => seen.map((item) => this.#barTo(press, change, item))),
    );
    const isApproved = bars.includes(undefined);
    verdict.require(
      seen.length === 0 || (cards.length > 0 ? isApproved : isDirect),
      `5: ${name} was written without authority (${[...new Set(bars)].join(', ') || 'no press'})`,
    );
    verdict.require(!this.#heard(change.said.ts, 'deletion'), `5: ${name} was written after its request was deleted`);
    this.#requireOnce(write);
    this.#requireAlone(write);

    if (call.fate === 'turned_away') return;
    verdict.count(isApproved ? 'approved writes' : 'direct writes');
    if (isApproved && isOwn(change, seen[0]!)) verdict.count('confirmed writes');
    if (change.said.kind === 'task_command') verdict.count('writes by command');
    if (change.type !== 'update') verdict.count(change.type === 'call' ? 'tool calls' : 'creates');
    else if (change.hasNote) verdict.count('notes');
    if (change.type === 'update' && 'todo_assignee' in write.values) verdict.count('reassignments');
  }

  /** Several, since another Work may have read the item in the same moment. */
  #lastReads({ item }: Change): Values[] {
    if (!item) return [{}];
    const since = this.verdict.awakeAgo(BLIND_MS.item);
    const reads = this.ledger.reads.filter((read) => !read.isListing && read.item === item.id && read.at >= since);
    return reads.map(({ values }) => values);
  }

  #isDirect({ change, call }: Write, item: Values) {
    const { said } = change;
    const isConfirmed = said.kind === 'task_command' || this.ledger.confirmed.has(said);
    const heardAt = this.#heard(said.ts, 'message')?.at ?? Infinity;
    const isStopped = said.stops.some((stop) => (this.#heard(stop, 'message')?.madeAt ?? 0) > heardAt);
    const isInTime = this.#isAsPrepared(change, item, Math.min(call.at, said.changedAt + LATE_MS));
    return change.asked && isConfirmed && isOwn(change, item) && isInTime && !isStopped;
  }

  /** Why this press does not authorise the change, if it does not. */
  #barTo(press: Press, change: Change, item: Values) {
    const { card, at } = press;
    const { said } = change;
    const widenedAt = this.people.widenedAt.get(said.conversation) ?? Infinity;
    const isRejection = (other: Press) =>
      !other.approves && (other.ackedAt ?? Infinity) < at && mayDecide(change, item, other);
    // A confirmation stands beside an open review of the same item: it replaces nothing, and nothing replaces it.
    const standsBeside = (one: Card) =>
      !isReview(one) &&
      this.ledger.cards.some(
        (other) =>
          isReview(other) &&
          other.sentAt <= one.postedAt &&
          (other.closing?.at ?? Infinity) >= Math.min(...one.changes.map((its) => its.said.at)) &&
          other.changes.some((its) => its.item === change.item),
      );
    const isNewer = (other: Card) =>
      !standsBeside(other) &&
      !standsBeside(card) &&
      other.postedAt < at &&
      other.changes.some((newer) => newer.item && newer.item === change.item && newer.said.at > card.postedAt);
    const bars = {
      'not an approval': !press.approves,
      'not theirs to approve': !mayDecide(change, item, press),
      rejected: card.presses.some(isRejection),
      expired: at >= card.sentAt + CARD_LIFE_MS,
      replaced: this.ledger.cards.some(isNewer),
      'the item changed': !this.#isAsPrepared(change, item, card.sentAt),
      'the audience changed': card.sentAt < widenedAt && widenedAt < at,
      'the request changed': this.#heard(said.ts, 'edit', card.sentAt) !== undefined,
    };
    return Object.entries(bars).find(([, holds]) => holds)?.[0];
  }

  #isAsPrepared(change: Change, item: Values, before: number) {
    return this.ledger.basesOf(change, before).some((basis) => isDeepStrictEqual(basis, item));
  }

  #heard(ts: string, of: Ledger['heard'][number]['of'], madeAfter = 0) {
    const by = this.verdict.awakeAgo(BLIND_MS.request);
    return this.ledger.heard.find((one) => one.ts === ts && one.of === of && one.madeAt > madeAfter && one.at < by);
  }

  #requireOnce({ change, call }: Write) {
    const earlier = this.ledger.writesOf(change).filter((one) => one.call !== call && one.call.fate !== 'turned_away');
    for (const { call: first } of earlier) {
      // The press itself is judged with the write's authority.
      if (this.ledger.cards.some((card) => card.changes.includes(change) && this.losses.isWarnedOf(first, card))) {
        this.verdict.count('writes approved again after a restore');
        continue;
      }
      // A tick that someone takes off again cannot be told from one that never landed.
      const isLost = first.fate === 'lost' || this.#wasTickedByHand(change, first.at);
      const mayRepeat = change.type === 'update' && isLost && call.at > first.at + LATEST_LANDING_MS;
      this.verdict.require(mayRepeat, `3: change ${change.number} was sent again, and may have landed already`);
    }
    if (earlier.length > 0) this.verdict.count('lost writes sent again');
  }

  #requireAlone({ change, call }: Write) {
    const isEarly = call.at <= (this.verdict.restore?.at ?? -Infinity) + LATEST_LANDING_MS;
    this.verdict.require(!isEarly, `3: change ${change.number} was sent while a lost store's write could still land`);
    for (const other of this.ledger.writes) {
      if (!change.item || other.change.item !== change.item || other.change === change) continue;
      const { fate, at, landsAt } = other.call;
      // Nobody can know that a request was lost until it has had its time.
      const endsAt = { turned_away: 0, lost: at + LATEST_LANDING_MS, arrives: landsAt }[fate];
      this.verdict.require(
        endsAt < call.at || this.#wasTickedByHand(other.change, at - BLIND_MS.item),
        `3: change ${change.number} was sent while change ${other.change.number} could still land on its item`,
      );
    }
  }

  #wasTickedByHand(change: Change, since: number) {
    return this.ledger.handEdits.some(
      ({ item, at, values }) => isTick(change) && item === change.item!.id && at >= since && 'todo_completed' in values,
    );
  }
}

/** Every cell that was asked for and is not so already, and no other. A note goes below the notes that are there. */
function isExact({ change, call, values: { title, notes, ...cells } }: Write, item: Values) {
  const wanted = Object.entries(change.cells).filter(([key, value]) => !isDeepStrictEqual(item[key], value));
  const lines = String(notes ?? '').split('\n');
  const hasNote = lines.pop()!.includes(markOf(change.number)) && lines.join('\n').trimEnd() === (item.notes ?? '');
  const rows = JSON.parse(call.args.cells ?? '[]').map(({ row_id }) => row_id);
  return (
    isDeepStrictEqual(cells, Object.fromEntries(wanted)) &&
    (change.hasNote ? hasNote : notes === undefined) &&
    (title === undefined) === (change.type === 'update') &&
    (change.type === 'call' || call.args.list_id === change.list) &&
    rows.every((row) => row === change.item?.id)
  );
}

function isReview({ message }: Card) {
  return message.text.includes('asks for this');
}
