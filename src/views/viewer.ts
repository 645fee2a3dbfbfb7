import { Gate, type Labelled } from '../access/gate.js';
import { conversationsIn, type Label } from '../access/labels.js';
import { isPersonal } from '../actors/personal/conversation.js';
import type { Sources } from '../actors/sources.js';
import type { Caps } from '../actors/spend/caps.js';
import { plain as telegramWords } from '../channels/telegram/stored.js';
import { hasCode, ThreadworkError } from '../errors.js';
import type { Name } from '../persistence/history-records.js';
import type { Destination } from '../persistence/records.js';
import type { ReadTables } from '../persistence/store.js';
import { plainText } from '../slack/messages.js';

type Named = 'conversation' | 'person';

export interface ViewerParts {
  store: ReadTables;
  now: () => number;
  /** Names from elsewhere, for those that the store has not met. */
  aliases: (of: Named) => Name[];
  /** Its name, which the store does not keep. */
  assistant?: () => string;
  /** Without them, only a pause is seen to hold anything up. */
  caps?: () => Caps;
  /** Giving it is what lets text be shown: messages, drafts and these sources' passages, whatever their labels. */
  text?: Pick<Sources, 'read'>;
}

/** Someone who looks at the store from outside any conversation. Every view gets its names and its text here. */
export class Viewer {
  readonly store: ReadTables;

  constructor(readonly parts: ViewerParts) {
    this.store = parts.store;
  }

  /** A post for Telegram is stored as its HTML, and is shown as words. */
  reveal(item: Labelled<string> | undefined): string | undefined;
  reveal<T>(item: Labelled<T> | undefined): T | undefined;
  reveal(item: Labelled<unknown> | undefined): unknown {
    const content = this.parts.text && item && new Gate(item.labels).admit(item);
    return typeof content === 'string' ? telegramWords(content) : content;
  }

  /** A message or a post, as plain words. Only the team's are in Slack's markup. */
  message(item: Labelled<string> | undefined, place?: Destination): string | undefined {
    const text = this.reveal(item);
    if (place?.conversation !== undefined && isPersonal(place.conversation)) return text;
    const isOwn = (account: string) => this.store.owners.listIntact([]).some((row) => row.service?.account === account);
    const nameOf = (account: string) =>
      (isOwn(account) && this.parts.assistant?.()) || this.name('person', account).name;
    return text && plainText(text, nameOf);
  }

  name(of: Named, id: string): Name {
    const known = ifReadable(() => this.store.names.get([of, id]));
    return known ?? this.parts.aliases(of).find((alias) => alias.id === id) ?? { id, name: id };
  }

  /** A conversation's label reads as its name. */
  labels(labels: readonly Label[]): string[] {
    return labels.map((label) => conversationsIn([label]).map((id) => this.name('conversation', id).name)[0] ?? label);
  }

  /** Every name by which one may be asked for. An ID can have two: the store's, and an alias. */
  names(of: Named): Name[] {
    return [...this.store.names.listIntact([of]), ...this.parts.aliases(of)];
  }

  /** The ID that someone means by a name or an ID. */
  idOf(of: Named, written: string): string {
    const plain = (name: string) => name.trim().replace(/^[#@]/, '').toLowerCase();
    const names = this.names(of);
    // Anyone can take another's ID as a display name.
    const exact = names.find(({ id }) => plain(id) === plain(written));
    const ids = exact ? [exact.id] : names.filter(({ name }) => plain(name) === plain(written)).map(({ id }) => id);
    const [id, ...others] = new Set(ids);
    if (others.length > 0) {
      throw new ThreadworkError('bad_usage', `"${written}" names several. Give one ID: ${[id, ...others].join(', ')}.`);
    }
    const asId = plain(written).toUpperCase();
    if (id ?? /^(?=.*\d)[CDGUW][A-Z\d]{6,63}$/.test(asId)) return id ?? asId;
    throw new ThreadworkError('bad_usage', `No ${of} called "${written}" is on record. Give the ID instead.`);
  }
}

/** A damaged row spoils its own line of a view, and not the view. */
export function ifReadable<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (hasCode(error, 'store_unreadable')) return undefined;
    throw error;
  }
}
