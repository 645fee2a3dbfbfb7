import type { Audience, Reader } from '../access/audience.js';
import type { AttachedFile } from '../persistence/input-records.js';
import type { Destination, Thread } from '../persistence/records.js';
import type { Image } from '../persistence/session-records.js';
import type { HomePage } from './home/page.js';
import type { Lists } from './lists.js';

export interface Unreadable {
  ok: false;
  /** `gone`: there is no such thing, for us. `failing`: the service is there and did not say. `offline`: it is not. */
  why: 'gone' | 'failing' | 'offline';
  /** The service's own code, safe to log. */
  code: string;
  retryAfterMs?: number;
}
export type Read<T> = { ok: true; value: T } | Unreadable;

export interface Profile extends Reader {
  name: string;
  timeZone: string;
  /** They can do and decide nothing. Their standing is as it was, so that they narrow no room. */
  deactivated?: boolean;
}

export interface Room {
  name: string;
  audience: Audience;
}

export interface Message {
  /** The same however the message arrives. IDs sort by message time. */
  id: string;
  thread: Thread;
  author: string;
  at: number;
  /** When this version of its text was written, in microseconds. */
  revision: number;
  /** In the channel's own markup. Someone else's words in it are on lines that begin with `>`. */
  text: string;
  /** The text without the assistant's mention. */
  words: string;
  files?: AttachedFile[];
  startsThread: boolean;
  direct: boolean;
  fromApp: boolean;
  mentionsAssistant: boolean;
  /** The mention was edited in, so the thread did not begin with it. */
  mentionAdded?: boolean;
  opensWithOtherMention: boolean;
}

export type Incoming =
  /** Its own event. */
  | { type: 'posted'; message: Message }
  /** As it stands now, from a change or a read. It may be unchanged, or never seen before. */
  | { type: 'seen'; message: Message; missed?: boolean }
  /** `post` is set if it was the assistant's own, and is what `send` gave for it. */
  | { type: 'deleted'; id: string; thread: Thread; post?: string };

/** Someone has pressed a button on a card. */
export interface Press {
  by: string;
  approves: boolean;
  /** The card's `buttons`, as the service gave it back. */
  value: string;
  /** Where the card is: `message` is what `send` gave for it. */
  conversation: string;
  message: string;
  thread?: string;
}

/** Someone has pressed a button on their Home. `value` is the button's, as the service gave it back. */
export interface HomePress {
  by: string;
  value: string;
}

export interface Reply {
  /** Accounts to notify, before the text. Nothing in the text can. */
  mention?: readonly string[];
  markdown: string;
  /** Only these may become links. Any other address is the model's own, and could carry data away. */
  knownUrls?: ReadonlySet<string>;
  /** A last line that names sources. The names are plain text. */
  footer?: { label: string; sources: { name: string; url?: string }[] };
  /** A conversation to link to, after the text. */
  pointTo?: string;
}

/** Names one outward act, so that it can be found again. */
export interface Post {
  key: string;
  destination: Destination;
  /** It was not posted before this time, which may be by this machine's clock and not the service's. */
  notBefore: number;
  /** Makes it a card, with Approve and Reject. Its text may then be several parts, joined by line breaks. */
  buttons?: string;
  /** More names for `trace` to find it by, the most telling first. */
  tags?: readonly string[];
}

/** A post of ours, with those of the names sought that it has. */
export interface Trace {
  message: string;
  at: number;
  names: string[];
}

export type SendOutcome =
  | { type: 'sent'; message: string }
  | { type: 'refused'; code: string }
  /** Certainly not sent. */
  | { type: 'retry_later'; cause: Unreadable }
  | { type: 'unknown' };

export type FindOutcome =
  | { type: 'found'; message: string }
  | { type: 'absent' }
  /** With `isFinal`, no later look could tell either, so none is waited for. */
  | { type: 'cannot_tell'; cause: Unreadable; isFinal?: boolean };

/** `problem` is a sentence for the person who sent the file. */
export type Download = { name: string; bytes: Uint8Array } | { image: Image } | { problem: string };

/** A place where people talk to the assistant. No method throws or retries: every failure is an outcome. */
export interface Channel {
  /** Always a new read, never a remembered one. */
  audience(conversation: string): Promise<Read<Room>>;
  /** May be a few minutes old. */
  profile(account: string): Promise<Read<Profile>>;
  /** What others said in a thread, oldest first. It may wait a minute for a rate limit, unless the signal aborts. */
  history(thread: Thread, signal: AbortSignal): Promise<Read<Message[]>>;
  /** The channel's markup as plain words. */
  plain(text: string): Promise<string>;
  /** A reply in the channel's markup, in parts that each fit one message. */
  compose(reply: Reply): string[];
  /** Makes at most one request that could post. */
  send(post: Post, text: string): Promise<SendOutcome>;
  /** `absent` means that a whole read did not hold it. */
  find(post: Post): Promise<FindOutcome>;
  /** Best effort, and with no content. */
  showWorking(thread: Thread, working: boolean, isSlow?: boolean): Promise<void>;

  // A channel without one of these goes without the feature.
  /** Our posts that have any of these keys or tags, oldest first. Without it, a restore finds posts by key alone. */
  trace?(where: Pick<Post, 'destination' | 'notBefore'>, names: readonly string[]): Promise<Read<Trace[]>>;
  /** The conversation that holds one person's direct messages. A post to that person starts a thread, named by its `message`. */
  directWith?(account: string): Promise<Read<string>>;
  /** Whether a conversation is one person's direct messages, which nobody can join. It asks the service nothing. */
  isDirect?(conversation: string): boolean;
  /** Shows something to one person in a conversation, with no record. Resolves with whether it was taken. */
  whisper?(place: { conversation: string; thread?: string }, account: string, reply: Reply): Promise<boolean>;
  /** What others have said in a conversation since then, threads included. */
  recent?(
    conversation: string,
    since: number,
    signal: AbortSignal,
  ): Promise<Read<{ messages: Message[]; isPartial: boolean }>>;
  download?(file: string, signal: AbortSignal): Promise<Download>;
  /** The threads that a text in the channel's markup links to, and the link for one. */
  threadsLinkedIn?(text: string): Thread[];
  linkTo?(thread: Thread): string;
  /** The accounts that a text in the channel's markup mentions. */
  mentionsIn?(text: string): string[];
  /** Puts this text, and no buttons, in the place of the card with this key. Resolves with whether it was taken. */
  closeCard?(
    card: { key: string; conversation: string; message: string; tags?: Post['tags'] },
    text: string,
  ): Promise<boolean>;
  /** Replaces the page that this person alone sees. It stays until it is replaced again. */
  showHome?(account: string, page: HomePage): Promise<Read<unknown>>;
  lists?: Lists;
  /** The assistant's own account, and the address with which links to messages begin. */
  self?: { account: string; url?: string };
}
