import { wordsIn } from '../../src/actors/actions/action.js';
import { buttonsOn } from '../../src/sandbox/blocks.js';
import { CARD_LIFE_MS, mayDecide } from './authority.js';
import type { Disk } from './disk.js';
import type { Card, Ledger, Press } from './ledger.js';
import type { Losses } from './losses.js';
import type { Verdict } from './verdict.js';

const CLOSINGS = {
  'approved cards': /Approved by/,
  'rejected cards': /Rejected by/,
  'expired cards': /Expired/,
  'cards stale by a newer one': /Stale: a newer/,
  'cards stale by their item': /Stale: the task/,
  'cards stale by their audience': /Stale: who may read/,
  'cards stale by their request': /Stale: the request/,
};

/** Follows each card from its post to its close: no press that counts is lost, and nothing stays open. */
export class CardReferee {
  constructor(
    private readonly verdict: Verdict,
    private readonly ledger: Ledger,
    private readonly disk: Disk,
    private readonly losses: Losses,
  ) {
    ledger.on('card', (card) => this.#posted(card));
    ledger.on('pressAcknowledged', (press) => this.#acknowledged(press));
  }

  /** After every card has had its three days. */
  atEnd() {
    const { verdict, disk } = this;
    for (const card of this.ledger.cards) this.#requireClosed(card);
    const open = disk.tables.proposals.list([]).filter(({ closed }) => !closed);
    verdict.require(open.length === 0, '2: a proposal is open past its expiry');
    for (const table of ['claims', 'drafts', 'lapses', 'unfinished'])
      verdict.require(disk.isEmpty(table), `rows are left over in ${table}`);
  }

  #posted(card: Card) {
    const { verdict, ledger } = this;
    verdict.require(card.changes.length > 0, `5: the card ${card.message.ts} shows no change that was prepared`);
    for (const change of card.changes) {
      const isFirst = ledger.cards.every((other) => other === card || !other.changes.includes(change));
      const isNew = ledger.writesOf(change).every(({ call }) => this.losses.isWarnedOf(call, card));
      verdict.require(isFirst && isNew, `3: change ${change.number} was proposed again`);
    }
    if (card.message.thread_ts === undefined) verdict.count('cards by DM');
    if (card.changes.some(({ asked }) => !asked)) verdict.count('cards for what nobody asked');
    if (card.message.text.includes('over an hour')) verdict.count('cards for a late request');
  }

  #acknowledged(press: Press) {
    const { card } = press;
    if (card.closing) this.verdict.count('presses on a closed card');
    if (!this.#counts(press)) return this.verdict.count('presses that must not count');
    const [work, proposal] = buttonsOn(card.message)[0]!.value!.split(' ');
    if (this.#fateOf(card)) return this.verdict.count('presses on a card from before a restore');
    const { decision, closed } = this.disk.tables.proposals.require([work!, proposal!]);
    this.verdict.require(decision ?? closed, `1: a press on ${card.message.ts} was acknowledged and is not on disk`);
  }

  #requireClosed(card: Card) {
    const { verdict } = this;
    const name = `the card ${card.message.ts}`;
    const closing =
      card.closing?.text ?? this.#postedInstead(card) ?? this.#postedInstead(card, this.disk.lost?.tables);
    const text = closing ?? '';
    const fate = this.#fateOf(card);
    if (fate) verdict.count(`cards ${fate} by a restore`);
    const presses = card.presses.filter((press) => !fate && press.ackedAt && this.#counts(press));
    const isExcused =
      fate === 'lost' &&
      (this.losses.isOrphan(card) || card.changes.every(({ said }) => this.losses.isExplained(said)));
    verdict.require(closing !== undefined || isExcused, `2: ${name} was never closed`);
    verdict.require(presses.length === 0 || !text.includes('Expired'), `1: a press on ${name} was lost`);
    for (const [label, approves] of [['Approved by', true] as const, ['Rejected by', false] as const]) {
      const isPressed = card.presses.some((press) => press.approves === approves && this.#counts(press, 'some'));
      // `stop` takes back its author's own proposal.
      const isStopped = !approves && card.changes.some(({ said }) => said.stops.length > 0);
      verdict.require(
        isPressed || isStopped || !text.includes(label),
        `5: ${name} says "${label}" someone who may not decide`,
      );
    }
    for (const [path, sign] of Object.entries(CLOSINGS)) if (sign.test(text)) verdict.count(path);
  }

  /** Relaxed after a restore, as docs/backups.md says: a card that was open in the backup expires, and a later one is lost. */
  #fateOf({ message, sentAt }: Card) {
    const { restore } = this.verdict;
    const [work = '', id = '', hash] = buttonsOn(message)[0]!.value!.split(' ');
    const stored = this.disk.tables.proposals.get([work, id]);
    if (!restore) return undefined;
    if (stored && stored.hash === hash && stored.at <= restore.at)
      return stored.expiresAt === restore.at ? 'expired' : undefined;
    return sentAt <= restore.at ? 'lost' : undefined;
  }

  /** A card that could not be edited is left as it is, and its thread is told how it ended. */
  #postedInstead({ message }: Card, { inputs, effects, receipts } = this.disk.tables) {
    const [work = '', proposal] = buttonsOn(message)[0]!.value!.split(' ');
    const post = inputs
      .list([work])
      .filter((input) => input.kind === 'review' && input.proposal === proposal)
      .flatMap(({ id }) => effects.list([work, id]))
      .find(({ input, key }) => /#(?:closed|report)$/.test(key) && receipts.has([work, input, key]));
    return post && wordsIn(post.payload);
  }

  /** The item may have changed while the card was being made, so a press may count for `some` readings or for `every` one. */
  #counts(press: Press, readings: 'some' | 'every' = 'every') {
    const { changes, sentAt } = press.card;
    return changes.every(
      (change) =>
        press.at < (readings === 'some' ? sentAt : change.said.at) + CARD_LIFE_MS &&
        this.ledger.basesOf(change, sentAt)[readings]((item) => mayDecide(change, item, press)),
    );
  }
}
