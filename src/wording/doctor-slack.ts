// What `threadwork doctor` says of Slack.
import type { Profile } from '../actors/channel.js';
import type { Column } from '../actors/lists.js';
import type { Conversation } from '../slack/inquiry.js';
import { and } from './doctor.js';
import { count } from './terminal.js';

const APP = 'At api.slack.com/apps, open the app';

export const SLACK = {
  couldNot: (doing: string, code: string) => `It could not ${doing} (${code}).`,
  needsScope: 'Needs a scope that is missing.',
  reinstall: `${APP}, paste slack-manifest.json under App Manifest, and reinstall it.`,
  reach: 'See that this machine can reach Slack, and that SLACK_API_URL is right if set. Then run doctor again.',
  again: "Run doctor again in a few minutes. If it stays, look that code up in Slack's API reference.",
};

export const DOING = {
  signIn: 'sign in to Slack',
  askForLink: 'ask Slack for a link',
  lookUp: 'look up accounts',
  listChannels: "list the assistant's channels",
  readRoom: (id: string) => `read who is in ${id}`,
  readList: (id: string) => `read the List ${id}`,
};

/** Each scope, with what cannot be done without it. Catching up reads every kind of conversation. */
export const SCOPES = {
  always: {
    'app_mentions:read': 'hear mentions',
    'channels:history': 'read threads in public channels',
    'groups:history': 'read threads in private channels',
    'im:history': 'read DMs',
    'mpim:history': 'read group DMs',
    'channels:read': 'see who is in a public channel',
    'groups:read': 'see who is in a private channel',
    'im:read': 'see whom a DM is with',
    'mpim:read': 'see who is in a group DM',
    'users:read': 'tell members from guests and apps',
    'chat:write': 'answer',
    'im:write': 'send private parts, digests and notices',
    'files:read': 'read attached files',
  },
  lists: { 'lists:read': 'read the configured Lists', 'lists:write': 'change tasks in the configured Lists' },
};

export const TOKENS = {
  signedIn: (handle: string, team: string) => `Signed in to ${team} as @${handle}.`,
  botRefused: (code: string) => ({
    what: `Slack refused SLACK_BOT_TOKEN (${code}).`,
    fix: `${APP}, reinstall it under OAuth & Permissions, and copy its Bot User OAuth Token.`,
  }),
  appRefused: (code: string) => ({
    what: `Slack refused SLACK_APP_TOKEN (${code}).`,
    fix: `${APP}, and under Basic Information make an app-level token with connections:write.`,
  }),
  twoApps: (ofToken: string, ofBot: string) => ({
    what: `SLACK_APP_TOKEN is for the app ${ofToken} and SLACK_BOT_TOKEN for ${ofBot}, so its events would not arrive.`,
    fix: 'Take both tokens from the same app.',
  }),
  linkOffered: 'Slack offers a link, and its host answers. It was left unopened, so that no event is taken.',
  linkBlocked: (host: string) => ({
    what: `Slack offers a link at ${host}, which this machine cannot reach.`,
    fix: `Let it connect out to ${host}, in your firewall or proxy.`,
  }),
  scopesUntold: 'Slack did not say which scopes the token has. A proxy may be dropping the x-oauth-scopes header.',
  scopesGranted: (number: number) => `All ${number} that this configuration needs are granted.`,
  noScope: (scope: string, use: string) => ({
    what: `${scope} is missing, so it cannot ${use}.`,
    fix: `${APP}, add ${scope} under OAuth & Permissions, Bot Token Scopes, and reinstall it.`,
  }),
};

const rebind = (name: string) => `Set people.${name}.slack to their member ID (in their profile: Copy member ID).`;
const NAMES_SHOWN = 12;

export const ACCOUNTS = {
  binding: (name: string, inSlack: string) => `${name} is ${inSlack}`,
  bound(all: readonly string[]) {
    const rest = all.length - NAMES_SHOWN;
    return `${all.slice(0, NAMES_SHOWN).join('; ')}${rest > 0 ? `; and ${rest} more` : ''}.`;
  },
  unbound: (name: string) => ({ what: `${name} is bound to no account, and so holds no label.`, fix: rebind(name) }),
  unknown: (name: string, account: string) => ({
    what: `${name} is bound to ${account}, which is unknown to this workspace or belongs to another organisation.`,
    fix: rebind(name),
  }),
  isApp: (name: string, app: string) => ({
    what: `${name} is bound to ${app}, which is an app and not a person.`,
    fix: `${rebind(name)} An app belongs under trusted_apps.`,
  }),
  deactivated: (name: string, inSlack: string) => ({
    what: `${name} is bound to ${inSlack}, whose account is deactivated.`,
    fix: `Take ${name} out of the configuration, or bind the account that they use now.`,
  }),
  guest: (name: string) => ({
    what: `${name} is a guest, and cannot read team material.`,
    fix: `If they should, add team: true under people.${name}.`,
  }),
  guestKeeps: (name: string, labels: readonly string[]) => ({
    what: `${name} is a guest, and holds ${and(labels)}.`,
    fix: 'Unless that is meant, take them out of those labels, or make them a full member in Slack.',
  }),
  notAnApp: (account: string) => ({
    what: `${account} is under trusted_apps, where it has no effect: it is no app of this workspace.`,
    fix: "Use the app's member ID, from its profile in Slack, or take it out of trusted_apps.",
  }),
};

export const ROOMS = {
  joined: (number: number) => `It is in ${count(number, 'channel')}.`,
  inNone: (handle: string) => ({
    what: 'It is in no channel, so it can be reached only by DM.',
    fix: `Type /invite @${handle} in each channel where it should answer.`,
  }),
  notIn: (channel: string, key: string, handle: string) => ({
    what: `It is not in ${channel}, which is named under ${key}.`,
    fix: `Type /invite @${handle} there, or correct the ID under ${key}.`,
  }),
  archived: (channel: string, key: string) => ({
    what: `${channel}, which is named under ${key}, is archived.`,
    fix: `Unarchive it, or name another channel under ${key}.`,
  }),
  noRooms: 'Needs the assistant to be in a channel.',
  plain: (plain: number, all: number) =>
    plain === all ? 'No app or guest narrows any room that it is in.' : `Not narrowed: ${plain} of its ${all} rooms.`,
  shared: (room: string) => `${room} has people from outside, so only public material and its own is used there.`,
  app: (room: string, { name, account }: Profile, lacks: readonly string[]) => ({
    what: `In ${room}, the app ${name} keeps ${and(lacks)} material out of answers.`,
    fix: `Remove it from the room or, if it may read all that is said there, add ${account} to trusted_apps.`,
  }),
  guest: (room: string, { name, account }: Profile, lacks: readonly string[]) => ({
    what: `In ${room}, the guest ${name} keeps ${and(lacks)} material out of answers.`,
    fix: `Unless that is meant, remove them from the room, or list ${account} under people with ${and(
      lacks.map((label) => (label === 'team' ? 'team: true' : `the label ${label}`)),
    )}.`,
  }),
};

const KINDS: Record<Conversation['kind'], string> = {
  public: 'a public channel',
  private: 'a private channel',
  group: 'a group DM',
  direct: 'a DM',
};

export const THREADS = {
  doing: (kind: Conversation['kind']) => `read a thread in ${KINDS[kind]}`,
  readable: (kinds: readonly Conversation['kind'][]) =>
    `A thread was read in ${and(kinds.map((kind) => KINDS[kind]))}.`,
  nothing: 'No message was found to read. Write one where the assistant is, and run doctor again.',
  refused: (kind: Conversation['kind'], code: string) => ({
    what: `Slack did not let it read a thread in ${KINDS[kind]} (${code}), so it could not catch up there.`,
    fix: 'Run doctor again. If it stays, reinstall the app, and ask an admin whether apps may read history.',
  }),
};

const keyOf = (column: string) => (column === 'assignees' ? 'assignee' : column);

export const LISTS = {
  read: (id: string, name: string, items: number, columns: readonly string[]) =>
    `${name} (${id}) has ${count(items, 'item')}. Columns: ${columns.map(keyOf).join(', ') || 'none that is known'}.`,
  noColumn: (id: string, column: Column) => ({
    what: `No one column of ${id} is plainly its ${keyOf(column)} column, so that cannot be read or changed.`,
    fix: `Under its entry in lists, set columns.${keyOf(column)} to the column's name, or to none.`,
  }),
  badColumns: (what: string) => ({
    what,
    fix: 'Under its entry in lists, give the name or ID of one column of that kind, or the word none.',
  }),
  readOnly: (id: string, handle: string) => ({
    what: `${id} is shared with it only to view, so every change would be refused.`,
    fix: `In the List's Share dialog, let @${handle}, or a channel that it is in, edit.`,
  }),
  notFound: (id: string, code: string, handle: string) => ({
    what: `${id} cannot be opened (${code}).`,
    fix: `Check its ID, and share it with @${handle} or with a channel that it is in, with permission to edit.`,
  }),
  noLists: (code: string) => ({
    what: `This workspace has no Lists (${code}).`,
    fix: 'They need a paid Slack plan, and an admin can turn them off. To do without, take lists out of the configuration.',
  }),
  tooLong: (id: string, limit: number) => ({
    what: `${id} has more than ${count(limit, 'item')}, and is not read.`,
    fix: 'Archive the items that are finished.',
  }),
  empty: (id: string) => ({ what: `Slack does not give the columns of ${id} while it is empty.`, fix: 'Add an item.' }),
};
