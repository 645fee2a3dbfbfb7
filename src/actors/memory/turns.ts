// The turns of the three commands. Each change is in the commit that records its reply, so it is made once.
import { DateTime } from 'luxon';
import { Gate, Labelled } from '../../access/gate.js';
import { conversationLabel, union } from '../../access/labels.js';
import { fold, termsOf, wordsOf } from '../../language/terms.js';
import type { Memory } from '../../persistence/memory-records.js';
import type { Writes } from '../../persistence/store.js';
import { MEMORY, type ShownItem } from '../../wording/memory.js';
import { commandReply } from '../delivery/rendered.js';
import type { FeatureParts } from '../feature.js';
import type { AtDesk } from '../goals/desk.js';
import type { Outcome } from '../job.js';
import { eraseQuotes } from '../routing/receipts.js';
import type { MemoryCommand } from './command-words.js';
import {
  idOfMessage,
  isOpenToAll,
  isSaidIn,
  MAX_ITEM_CHARS,
  MAX_ITEMS,
  putItem,
  removeItem,
  shortId,
  textOf,
  wording,
} from './items.js';
import type { Ledger, Recalled } from './ledger.js';

const ITEMS_SHOWN = 20;

export interface Switches {
  read: boolean;
  /** `unchecked`: it is on, and its back end has not been shown to keep audiences apart. */
  write: 'on' | 'off' | 'unchecked';
}

export interface MemoryParts extends FeatureParts {
  ledger: Ledger;
  switches: () => Switches;
}

interface Said {
  markdown: string;
  writes?: Writes;
}

type Named<Name> = Extract<MemoryCommand, { name: Name }>;

export class MemoryTurn {
  readonly #gate: Gate;
  readonly #switches: Switches;

  constructor(
    private readonly parts: MemoryParts,
    private readonly at: AtDesk,
  ) {
    this.#gate = new Gate(at.scope.clearance);
    this.#switches = parts.switches();
  }

  /** Nothing, if the message is for the model after all. */
  async run(command: MemoryCommand): Promise<Outcome | undefined> {
    const said = this.#answer(command);
    if (!said) return undefined;
    const made = { labels: union(this.at.input.text.labels, this.#gate.labels), evidence: this.#gate.evidence };
    return commandReply(this.parts.channel, this.at, 'memory', made, { ...said, fallback: MEMORY.noLongerShown });
  }

  #answer(command: MemoryCommand): Said | undefined {
    switch (command.name) {
      case 'remember':
        return this.#remember(command);
      case 'forget_ids':
        return this.#forgetIds(command.ids);
      case 'forget_words':
        return this.#forgetWords(command);
      case 'list':
        return this.#list(command);
    }
  }

  #remember({ fact, isPlain, isExplicit, leftOutQuote }: Named<'remember'>): Said | undefined {
    const { ledger, policy } = this.parts;
    const { input, scope } = this.at;
    const { read, write } = this.#switches;
    if (!(this.#isOff ? isExplicit : isPlain)) return undefined;
    if (write !== 'on') return { markdown: this.#isOff ? MEMORY.off : MEMORY.notKept[write] };
    if (!/[\p{L}\p{N}]/u.test(fact)) return { markdown: MEMORY.noFact };
    if (fact.length > MAX_ITEM_CHARS) return { markdown: MEMORY.tooLong(MAX_ITEM_CHARS) };
    const thread = input.destination;
    // The room has seen each of these said, so their number hides nothing from it.
    const isFromHere = (item: Memory) => isSaidIn(item, thread.conversation);
    if ([...ledger.items.values()].filter(isFromHere).length >= MAX_ITEMS) return { markdown: MEMORY.full(MAX_ITEMS) };

    const item: Memory = {
      ...wording(fact, [conversationLabel(thread.conversation)], policy().bankDetails),
      id: idOfMessage(input.id),
      revision: input.revision,
      isOpen: isOpenToAll(scope.room.audience),
      author: { name: scope.requester.name, account: input.author },
      date: DateTime.fromMillis(input.at, { zone: scope.requester.timeZone }).toISODate() ?? '',
      at: input.at,
      source: { type: 'message', id: input.id, thread },
    };
    return {
      markdown: MEMORY.kept(shortId(item), { ...item, leftOutQuote, isRead: read }),
      writes: (tables) => putItem(tables, item),
    };
  }

  #list({ about }: Named<'list'>): Said | undefined {
    if (!this.#switches.read) return about ? undefined : { markdown: this.#isOff ? MEMORY.off : MEMORY.notRead };
    const found = about === undefined ? this.#readable() : this.#holding(about);
    if (found.length > 0) return { markdown: MEMORY.list(this.#shown(found), found.length) };
    // The documents may know of it.
    return about ? undefined : { markdown: MEMORY.nothing };
  }

  #forgetIds(ids: readonly string[]): Said {
    const found = this.#readable().filter(({ item }) => ids.includes(shortId(item)));
    this.#countIn(found);
    // The room was given this ID, though it may lack the label for bank details. The reply holds no more than that.
    const { conversation } = this.at.input.destination;
    const saidHere = [...this.parts.ledger.items.values()].filter(
      (item) => isSaidIn(item, conversation) && ids.includes(shortId(item)) && this.#mayForget(item),
    );
    const items = [...new Set([...found.map(({ item }) => item), ...saidHere])];
    if (items.length === 0 && this.#isOff) return { markdown: MEMORY.off };
    const unknown = ids.filter((id) => !items.some((item) => shortId(item) === id));
    return this.#forget(items, unknown);
  }

  /** It cannot be undone, and "forget the sound check" may mean to skip it. So only an item's own words forget it at once. */
  #forgetWords({ words, isPlain }: Named<'forget_words'>): Said | undefined {
    const { job, input } = this.at;
    const found = this.#holding(words);
    const same = found.filter((one) => wordsOf(fold(textOf(one.item))).join() === wordsOf(fold(words)).join());
    if (same.length === 0) {
      const isWorthAsking = this.#switches.read && found.length > 0 && (isPlain || input.kind === 'request');
      return isWorthAsking ? { markdown: MEMORY.which(this.#shown(found), found.length) } : undefined;
    }
    this.#countIn(same);
    const { markdown, writes } = this.#forget(
      same.map(({ item }) => item),
      [],
    );
    const text = new Labelled(`forget ${same.map(({ item }) => shortId(item)).join(' ')}`, input.text.labels);
    return {
      markdown,
      writes(tables) {
        writes?.(tables);
        // This message holds the words too.
        const stored = tables.inputs.require([job.work, input.id]);
        if ('text' in stored) tables.inputs.put([job.work, input.id], { ...stored, text });
        eraseQuotes(tables, input.destination);
      },
    };
  }

  #mayForget({ author }: Memory): boolean {
    return [author.account, this.parts.policy().owner.account].includes(this.at.input.author);
  }

  #forget(items: readonly Memory[], unknown: readonly string[]): Said {
    const own = items.filter((item) => this.#mayForget(item));
    const others = items.filter((item) => !own.includes(item));
    const lines = [
      own.length > 0 && MEMORY.forgotten(own.map(shortId)),
      others.length > 0 && MEMORY.notYours(others.map(shortId)),
      unknown.length > 0 && MEMORY.unknown(unknown),
    ];
    return {
      markdown: lines.filter(Boolean).join(' '),
      writes(tables) {
        for (const { id } of own) removeItem(tables, id, { withMessage: true });
      },
    };
  }

  get #isOff(): boolean {
    return !this.#switches.read && this.#switches.write === 'off';
  }

  #readable(): Recalled[] {
    return this.parts.ledger.readableBy(this.#gate.clearance);
  }

  /** Those that have every one of these words, in any of its forms. */
  #holding(words: string): Recalled[] {
    const wanted = termsOf(words);
    if (wanted.length === 0) return [];
    return this.#readable().filter((one) => {
      const held = new Set(termsOf(textOf(one.item)));
      return wanted.every((term) => held.has(term));
    });
  }

  #shown(found: readonly Recalled[]): ShownItem[] {
    this.#countIn(found);
    return found
      .slice(-ITEMS_SHOWN)
      .toReversed()
      .map(({ item, passage }) => ({ ...item, id: shortId(item), text: this.#gate.admit(passage)?.text ?? '' }));
  }

  /** A reply that only counts or names an item needs its labels too. */
  #countIn(found: readonly Recalled[]): void {
    for (const { passage } of found) this.#gate.admit(new Labelled('', passage.labels));
  }
}
