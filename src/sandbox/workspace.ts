import { EventEmitter } from 'node:events';
import { buttonsOn, type HomeView } from './blocks.js';
import { SandboxList, type ListColumn } from './list.js';

export const TEAM_ID = 'T0SANDBOX1';
export const APP_ID = 'A0SANDBOX1';
export const BOT_ID = 'B0SANDBOX1';
export const BOT_USER = 'U0ASSIST01';

export type Json = Record<string, unknown>;
export type ConversationKind = 'public' | 'private' | 'im' | 'mpim';

export interface SandboxUser extends Json {
  id: string;
  real_name: string;
  team_id: string;
}

export interface SandboxMessage extends Json {
  ts: string;
  user: string;
  text: string;
  thread_ts?: string;
}

export interface Conversation {
  id: string;
  name: string;
  kind: ConversationKind;
  members: string[];
  /** Laid over what conversations.info reports: `is_ext_shared`, for one. */
  flags: Json;
  messages: SandboxMessage[];
}

export interface SayOptions {
  thread?: string;
  /** The events that announce it. By default `message`, and for a mention `app_mention` too. */
  events?: readonly ('message' | 'app_mention')[];
  /** More fields for the message, such as `bot_id` or `files`. */
  extra?: Json;
}

const CHANNEL_TYPE = { public: 'channel', private: 'group', im: 'im', mpim: 'mpim' } as const;

/** The people, conversations and messages of a workspace, and what people can do in it. */
export class Workspace extends EventEmitter<{ event: [event: Json]; interaction: [payload: Json] }> {
  readonly users = new Map<string, SandboxUser>();
  readonly conversations = new Map<string, Conversation>();
  /** The status shown in each thread, by its timestamp. */
  readonly statuses = new Map<string, string>();
  /** What was shown to one person alone. */
  readonly whispers: { conversation: string; thread?: string; user: string; text: string; ts: string }[] = [];
  readonly files = new Map<string, { info: Json; bytes: Uint8Array }>();
  readonly lists = new Map<string, SandboxList>();
  /** Each person's Home tab, as it was last published. */
  readonly homes = new Map<string, HomeView>();
  /** A free plan has no Lists. */
  plan: 'paid' | 'free' = 'paid';
  /** Scopes of the manifest that this installation lacks. */
  readonly withheldScopes = new Set<string>();
  /** Scopes beyond the manifest that it has been given. */
  readonly addedScopes = new Set<string>();
  #micros = 0;

  constructor(private readonly now: () => number = Date.now) {
    super();
    this.addUser(BOT_USER, 'JR', { is_bot: true });
  }

  addUser(id: string, name: string, flags: Json = {}): string {
    this.users.set(id, {
      id,
      team_id: TEAM_ID,
      name: name.toLowerCase().replace(/\W+/g, '.'),
      real_name: name,
      profile: { display_name: name, real_name: name },
      tz: 'Europe/London',
      deleted: false,
      is_bot: false,
      is_restricted: false,
      is_ultra_restricted: false,
      ...flags,
    });
    return id;
  }

  changeUser(id: string, flags: Json): void {
    const user = Object.assign(this.users.get(id) ?? {}, flags);
    this.emit('event', { type: 'user_change', user, event_ts: this.nextTs() });
  }

  /** Makes a conversation with the assistant in it. */
  open(
    kind: ConversationKind,
    members: readonly string[],
    options: { id?: string; name?: string; flags?: Json } = {},
  ): string {
    const id = options.id ?? `${kind === 'im' ? 'D' : 'C'}${String(this.conversations.size + 1).padStart(9, '0')}`;
    const { name = id.toLowerCase(), flags = {} } = options;
    this.conversations.set(id, { id, name, kind, flags, members: [...members, BOT_USER], messages: [] });
    return id;
  }

  directWith(user: string): string {
    const known = [...this.conversations.values()].find(({ kind, members }) => kind === 'im' && members[0] === user);
    return known?.id ?? this.open('im', [user]);
  }

  conversation(id: string): Conversation {
    const conversation = this.conversations.get(id);
    if (!conversation) throw new Error(`The sandbox has no conversation ${id}`);
    return conversation;
  }

  /** Posts a message and returns its timestamp. `text` is in Slack's markup. */
  say(conversation: string, user: string, text: string, { thread, events, extra }: SayOptions = {}): string {
    const { kind, messages } = this.conversation(conversation);
    const ts = this.nextTs();
    const team = this.users.get(user)?.team_id;
    messages.push({ type: 'message', user, text, ts, team, ...(thread && { thread_ts: thread }), ...extra });
    const isMention = kind !== 'im' && text.includes(`<@${BOT_USER}>`);
    for (const type of events ?? (isMention ? ['message', 'app_mention'] : ['message']))
      this.announce(conversation, ts, type);
    return ts;
  }

  /** Returns what a message's `files` holds for it. */
  upload(name: string, bytes: Uint8Array, fields: Json = {}): Json {
    const id = `F${String(this.files.size + 1).padStart(9, '0')}`;
    const info = { id, name, size: bytes.length, mimetype: 'application/octet-stream', mode: 'hosted', ...fields };
    this.files.set(id, { info, bytes });
    return info;
  }

  addList(id: string, title: string, columns: readonly ListColumn[]): SandboxList {
    this.lists.set(id, new SandboxList(id, title, structuredClone([...columns]), this.now));
    return this.list(id);
  }

  list(id: string): SandboxList {
    const list = this.lists.get(id);
    if (!list) throw new Error(`The sandbox has no List ${id}`);
    return list;
  }

  /** Presses the button with that label, and returns the payload. A copy of a post is a screen that has not caught up. */
  press(channel: string, post: string | SandboxMessage, user: string, label: string): Json {
    const message = typeof post === 'string' ? this.#message(channel, post) : post;
    const button = buttonsOn(message).find(({ text }) => text.text === label);
    if (!button) throw new Error(`The message ${message.ts} has no button ${label}`);
    const { ts: message_ts, thread_ts } = message;
    const payload = {
      type: 'block_actions',
      api_app_id: APP_ID,
      team: { id: TEAM_ID },
      user: { id: user, team_id: this.users.get(user)?.team_id },
      channel: { id: channel },
      container: { type: 'message', channel_id: channel, message_ts, thread_ts, is_ephemeral: false },
      message: { ...message },
      actions: [{ ...button, action_ts: this.nextTs() }],
    };
    this.emit('interaction', payload);
    return payload;
  }

  /** Presses the button with that value on someone's Home. With `view`, it is a screen that has not caught up. */
  pressHome(user: string, value: string, view = this.homes.get(user)): void {
    const button = view?.blocks
      .map((block) => (block.type === 'section' ? block.accessory : undefined))
      .find((one) => one?.value === value);
    if (!button) throw new Error(`The Home of ${user} has no button ${value}`);
    this.emit('interaction', {
      type: 'block_actions',
      api_app_id: APP_ID,
      team: { id: TEAM_ID },
      user: { id: user, team_id: this.users.get(user)?.team_id },
      container: { type: 'view', view_id: `V${user}` },
      view,
      actions: [{ ...button, block_id: 'home', action_ts: this.nextTs() }],
    });
  }

  /** Someone opens the app, at one of its two tabs. */
  openHome(user: string, tab: 'home' | 'messages' = 'home'): void {
    this.emit('event', { type: 'app_home_opened', user, channel: this.directWith(user), tab, event_ts: this.nextTs() });
  }

  announce(channel: string, ts: string, type: string): void {
    const { kind } = this.conversation(channel);
    const message = this.#message(channel, ts);
    this.emit('event', {
      ...message,
      type,
      channel,
      event_ts: ts,
      ...(type === 'message' && { channel_type: CHANNEL_TYPE[kind] }),
    });
  }

  /** With a text, an edit. Without one, the change that a link preview makes. */
  change(channel: string, ts: string, text?: string, { eventLost = false, extra = {} } = {}): void {
    const message = this.#message(channel, ts);
    const previous_message = { ...message };
    const now = this.nextTs();
    if (text === undefined) message.attachments = [{ id: 1, title: 'A page', from_url: 'https://example.org/' }];
    else Object.assign(message, extra, { text, edited: { user: message.user, ts: now.replace(/\d{6}$/, '000000') } });
    if (!eventLost)
      this.#hidden(channel, now, { subtype: 'message_changed', message: { ...message }, previous_message });
  }

  /** A message with replies is not removed: a tombstone takes its place. */
  remove(channel: string, ts: string, { eventLost = false } = {}): void {
    const { messages } = this.conversation(channel);
    const previous_message = this.#message(channel, ts);
    const message = {
      type: 'message',
      subtype: 'tombstone',
      text: 'This message was deleted.',
      user: 'USLACKBOT',
      ts,
      thread_ts: ts,
    };
    const hasReplies = messages.some((other) => other.thread_ts === ts);
    messages.splice(messages.indexOf(previous_message), 1, ...(hasReplies ? [message] : []));
    const fields = hasReplies
      ? { subtype: 'message_changed', message }
      : { subtype: 'message_deleted', deleted_ts: ts };
    if (!eventLost) this.#hidden(channel, this.nextTs(), { ...fields, previous_message });
  }

  join(channel: string, user: string, { eventLost = false } = {}): void {
    this.conversation(channel).members.push(user);
    if (!eventLost) this.#membership('member_joined_channel', channel, user);
  }

  leave(channel: string, user: string): void {
    const conversation = this.conversation(channel);
    conversation.members = conversation.members.filter((member) => member !== user);
    this.#membership('member_left_channel', channel, user);
  }

  /** What the assistant has posted in a conversation, or in one thread of it. */
  posts(conversation: string, thread?: string): SandboxMessage[] {
    const { messages } = this.conversation(conversation);
    return messages.filter(
      ({ user, thread_ts }) => user === BOT_USER && (thread === undefined || thread_ts === thread),
    );
  }

  /** A new timestamp, later than any before it and than `after`. */
  nextTs(after = '0'): string {
    this.#micros = Math.max(this.#micros + 1, Number(after.replace('.', '')) + 1, this.now() * 1000);
    return String(this.#micros).replace(/\d{6}$/, '.$&');
  }

  #message(channel: string, ts: string): SandboxMessage {
    const message = this.conversation(channel).messages.find((posted) => posted.ts === ts);
    if (!message) throw new Error(`The sandbox has no message ${ts}`);
    return message;
  }

  #membership(type: string, channel: string, user: string): void {
    const channel_type = this.conversation(channel).kind === 'public' ? 'C' : 'G';
    this.emit('event', { type, user, channel, channel_type, team: TEAM_ID, event_ts: this.nextTs() });
  }

  #hidden(channel: string, ts: string, fields: Json): void {
    const channel_type = CHANNEL_TYPE[this.conversation(channel).kind];
    this.emit('event', { type: 'message', hidden: true, channel, channel_type, ts, event_ts: ts, ...fields });
  }
}
