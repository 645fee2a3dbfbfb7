import { z } from 'zod';
import { Blocks, HomeView } from './blocks.js';
import { fileOf, LIST_METHODS } from './lists-api.js';
import { FAMILY, HAS_HOME } from './manifest.js';
import { needs, page, parsed, Refusal, refuse, type Args, type Method } from './request.js';
import {
  APP_ID,
  BOT_ID,
  BOT_USER,
  TEAM_ID,
  type Conversation,
  type Json,
  type SandboxMessage,
  type Workspace,
} from './workspace.js';

const Metadata = z.object({
  event_type: z.string().regex(/^[\w-]+$/),
  event_payload: z.record(z.string(), z.unknown()),
});

/** Answers one Web API call that was made with the bot token. */
export function callWebApi(workspace: Workspace, method: string, args: Args, origin = ''): Json {
  try {
    return { ok: true, ...(METHODS.get(method) ?? refuse('unknown_method'))(workspace, args, origin) };
  } catch (error) {
    if (error instanceof Refusal) return { ok: false, error: error.message };
    throw error;
  }
}

const METHODS = new Map<string, Method>(
  Object.entries({
    ...LIST_METHODS,

    'auth.test': () => ({
      url: 'https://sandbox.slack.example/',
      team: 'Sandbox',
      team_id: TEAM_ID,
      user: 'jr',
      user_id: BOT_USER,
      bot_id: BOT_ID,
    }),

    'bots.info'(workspace: Workspace, { bot }: Args) {
      needs(workspace, 'users:read');
      return { bot: bot === BOT_ID ? { id: BOT_ID, app_id: APP_ID, user_id: BOT_USER } : refuse('bot_not_found') };
    },

    'users.info'(workspace: Workspace, { user = '' }: Args) {
      needs(workspace, 'users:read');
      return { user: workspace.users.get(user) ?? refuse('user_not_found') };
    },

    'users.list'(workspace: Workspace, args: Args) {
      needs(workspace, 'users:read');
      return page(
        'members',
        [...workspace.users.values()].filter((user) => user.team_id === TEAM_ID),
        args,
      );
    },

    'users.conversations'(workspace: Workspace, args: Args) {
      const types = (args.types ?? 'public_channel').split(',').map((type) => type.replace('_channel', ''));
      const listed = [...workspace.conversations.values()].filter(
        ({ kind, members, flags }) =>
          types.includes(kind) &&
          members.includes(BOT_USER) &&
          !(args.exclude_archived === 'true' && flags.is_archived),
      );
      for (const { kind } of listed) needs(workspace, `${FAMILY[kind]}:read`);
      return page('channels', listed.map(describe), args);
    },

    'conversations.info': (workspace: Workspace, args: Args) => ({
      channel: describe(find(workspace, args.channel, 'read')),
    }),

    'conversations.members': (workspace: Workspace, args: Args) =>
      page('members', find(workspace, args.channel, 'read').members, args),

    'conversations.open'(workspace: Workspace, { users = '' }: Args) {
      needs(workspace, 'im:write');
      return { channel: { id: workspace.users.has(users) ? workspace.directWith(users) : refuse('user_not_found') } };
    },

    'conversations.history'(workspace: Workspace, args: Args) {
      const { messages } = find(workspace, args.channel, 'history');
      const shown = messages.filter((message) => !isReply(message) || message.subtype === 'thread_broadcast');
      return page('messages', shown.filter(within(args)).map(asRead(messages, args)).toReversed(), args);
    },

    'conversations.replies'(workspace: Workspace, args: Args) {
      const { messages } = find(workspace, args.channel, 'history');
      const root = messages.find(({ ts }) => ts === args.ts) ?? refuse('thread_not_found');
      const replies = messages
        .filter((message) => isReply(message) && message.thread_ts === root.ts)
        .filter(within(args));
      return page('messages', [root, ...replies].map(asRead(messages, args)), args);
    },

    'chat.postMessage'(workspace: Workspace, { channel, thread_ts, text = '', ...args }: Args) {
      needs(workspace, 'chat:write');
      const { id, flags, members } = find(workspace, channel);
      if (!members.includes(BOT_USER)) refuse('not_in_channel');
      if (flags.is_archived) refuse('is_archived');
      if (!text && !args.blocks) refuse('no_text');
      const blocks = args.blocks && parsed(Blocks, args.blocks, 'invalid_blocks');
      // Slack drops invalid metadata and posts the message anyway.
      const metadata = args.metadata && Metadata.safeParse(JSON.parse(args.metadata)).data;
      const extra = { bot_id: BOT_ID, app_id: APP_ID, blocks, metadata };
      const ts = workspace.say(id, BOT_USER, text.slice(0, 40_000), { thread: thread_ts, extra, events: ['message'] });
      workspace.statuses.delete(thread_ts ?? '');
      return { channel: id, ts };
    },

    'chat.update'(workspace: Workspace, { channel, ts = '', text = '', ...args }: Args) {
      needs(workspace, 'chat:write');
      const { id, messages } = find(workspace, channel);
      const message = messages.find((posted) => posted.ts === ts) ?? refuse('message_not_found');
      if (message.user !== BOT_USER) refuse('cant_update_message');
      if (!text && !args.blocks) refuse('no_text');
      if (text.length > 4000) refuse('msg_too_long');
      // Text with no blocks removes the old blocks. Metadata stays unless it is replaced.
      const blocks = args.blocks && parsed(Blocks, args.blocks, 'invalid_blocks');
      const metadata = (args.metadata && Metadata.safeParse(JSON.parse(args.metadata)).data) ?? message.metadata;
      workspace.change(id, ts, text, { extra: { blocks, metadata } });
      return { channel: id, ts, text };
    },

    'chat.delete'(workspace: Workspace, { channel, ts = '' }: Args) {
      needs(workspace, 'chat:write');
      const { id, messages } = find(workspace, channel);
      const message = messages.find((posted) => posted.ts === ts) ?? refuse('message_not_found');
      if (message.user !== BOT_USER) refuse('cant_delete_message');
      workspace.remove(id, ts);
      return { channel: id, ts };
    },

    'chat.postEphemeral'(workspace: Workspace, { channel, thread_ts, user = '', blocks = '[]' }: Args) {
      needs(workspace, 'chat:write');
      const { id, members } = find(workspace, channel);
      if (!members.includes(user)) refuse('user_not_in_channel');
      const sections = parsed(Blocks, blocks, 'invalid_blocks');
      const [ts, text] = [
        workspace.nextTs(),
        sections.map(({ text: one }) => (typeof one === 'string' ? one : one?.text)).join('\n'),
      ];
      workspace.whispers.push({ conversation: id, thread: thread_ts, user, text, ts });
      return { message_ts: ts };
    },

    'views.publish'(workspace: Workspace, { user_id = '', view }: Args) {
      if (!HAS_HOME) refuse('not_enabled');
      if (!workspace.users.has(user_id)) refuse('invalid_arguments');
      workspace.homes.set(user_id, parsed(HomeView, view, 'invalid_arguments'));
      return {};
    },

    'files.info'(workspace: Workspace, { file = '' }: Args, origin: string) {
      needs(workspace, 'files:read');
      const list = workspace.lists.get(file);
      if (list && list.access !== 'none') return { file: fileOf(list) };
      const { info } = workspace.files.get(file) ?? refuse('file_not_found');
      return { file: { url_private: `${origin}/files/${file}`, ...info } };
    },

    'assistant.threads.setStatus'(workspace: Workspace, { channel_id, thread_ts = '', status }: Args) {
      needs(workspace, 'chat:write');
      find(workspace, channel_id);
      if (status) workspace.statuses.set(thread_ts, status);
      else workspace.statuses.delete(thread_ts);
      return {};
    },
  }),
);

function find(workspace: Workspace, id = '', scope?: 'read' | 'history'): Conversation {
  const conversation = workspace.conversations.get(id) ?? refuse('channel_not_found');
  const isMember = conversation.members.includes(BOT_USER);
  if (!isMember && conversation.kind !== 'public') refuse('channel_not_found');
  if (!isMember && scope === 'history') refuse('not_in_channel');
  if (scope) needs(workspace, `${FAMILY[conversation.kind]}:${scope}`);
  return conversation;
}

function describe({ id, name, kind, members, flags }: Conversation): Json {
  if (kind === 'im') return { id, is_im: true, is_org_shared: false, user: members[0], ...flags };
  return {
    id,
    name,
    is_channel: true,
    is_im: false,
    is_mpim: kind === 'mpim',
    is_private: kind !== 'public',
    is_member: members.includes(BOT_USER),
    is_archived: false,
    is_shared: false,
    is_org_shared: false,
    is_ext_shared: false,
    is_pending_ext_shared: false,
    pending_shared: [],
    pending_connected_team_ids: [],
    ...flags,
  };
}

function isReply({ ts, thread_ts }: SandboxMessage): boolean {
  return thread_ts !== undefined && thread_ts !== ts;
}

function within({ oldest = '0', latest = 'Infinity', inclusive }: Args) {
  const [from, to] = [Number(oldest), Number(latest)];
  return ({ ts }: SandboxMessage) =>
    (Number(ts) > from && Number(ts) < to) || (inclusive === 'true' && [from, to].includes(Number(ts)));
}

/** A read adds the counts of a thread, and hides the payload of metadata unless it is asked for. */
function asRead(all: readonly SandboxMessage[], args: Args) {
  return ({ metadata, ...message }: SandboxMessage): Json => {
    const replies = all.filter((other) => isReply(other) && other.thread_ts === message.ts);
    const marks = Metadata.safeParse(metadata).data;
    return {
      ...message,
      ...(replies.length > 0 && {
        thread_ts: message.ts,
        reply_count: replies.length,
        latest_reply: replies.at(-1)?.ts,
      }),
      ...(marks && { metadata: args.include_all_metadata === 'true' ? marks : { event_type: marks.event_type } }),
    };
  };
}
