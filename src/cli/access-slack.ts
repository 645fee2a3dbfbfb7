import { z } from 'zod';
import type { Read } from '../actors/channel.js';
import { systemClock as clock } from '../clock.js';
import { slackAccess, type Environment } from '../config/environment.js';
import { Account } from '../config/fields.js';
import { ThreadworkError } from '../errors.js';
import type { Log } from '../log.js';
import { isBadToken, SlackApi, webTransport } from '../slack/api.js';
import { readRoom } from '../slack/audience.js';
import { Directory } from '../slack/directory.js';
import { identify } from '../slack/identity.js';
import { isDirect } from '../slack/messages.js';
import type { Place, Workspace } from '../views/access-workspace.js';
import { ACCESS_ERRORS } from '../wording/access.js';

/** Slack's limits reset each minute. */
const PATIENCE_MS = 65_000;

const name = z.string().nullish();
const Users = z.object({
  members: z.array(
    z.object({
      id: z.string(),
      name,
      real_name: name,
      profile: z.object({ display_name: name }).nullish(),
      deleted: z.boolean().nullish(),
    }),
  ),
});
const Joined = z.object({ channels: z.array(z.object({ id: z.string(), name })) });

/** Reads through the runtime's own directory and room reader. It opens no socket, so it needs only the bot token. */
export async function slackWorkspace(env: Environment, log: Log): Promise<Workspace> {
  const { botToken, apiUrl } = slackAccess({ ...env, SLACK_APP_TOKEN: 'xapp-unused' });
  const api = new SlackApi(webTransport(botToken, apiUrl), clock, log);
  // `identify` would wait for ever for a Slack that is out of reach.
  const reached = await api.call('auth.test', {}, z.unknown());
  if (!reached.ok && !isBadToken(reached)) valueOf(reached);
  const self = await identify(api, { clock, log }, AbortSignal.timeout(PATIENCE_MS));
  const directory = new Directory(api, self, clock);
  const rooms = new Map<string, ReturnType<typeof readRoom>>();
  return {
    profile: (account) => directory.profile(account),
    audience(conversation) {
      const read = rooms.get(conversation) ?? readRoom(api, directory, self, conversation);
      rooms.set(conversation, read);
      return read;
    },
    findAccount: (written) => findAccount(api, written),
    findPlace: (written) => findPlace(api, written),
  };
}

/** An ID comes first, since anyone can take another's ID for their display name. */
async function findAccount(api: SlackApi, written: string): Promise<string> {
  const account = Account.safeParse(written).data;
  if (account) {
    const read = await api.call('users.info', { user: account }, z.unknown());
    if (read.ok) return account;
    if (read.why !== 'gone') valueOf(read);
  }
  const users = valueOf(await api.pages('users.list', {}, Users, patience())).flatMap(({ members }) => members);
  const named = users.filter((user) =>
    [user.name, user.real_name, user.profile?.display_name].some((own) => own && folded(own) === folded(written)),
  );
  const active = named.filter(({ deleted }) => !deleted);
  const [first, ...others] = active.length > 0 ? active : named;
  if (!first) throw new ThreadworkError('not_found', ACCESS_ERRORS.noSuchPerson(written));
  if (others.length === 0) return first.id;
  const choices = [first, ...others].map((user) => `${user.id} (${user.real_name ?? user.name})`);
  throw new ThreadworkError('bad_usage', ACCESS_ERRORS.ambiguous('--as', written, choices));
}

async function findPlace(api: SlackApi, written: string): Promise<Place> {
  const types = 'public_channel,private_channel,mpim';
  const pages = valueOf(await api.pages('users.conversations', { types }, Joined, patience()));
  const joined = pages.flatMap(({ channels }) => channels);
  const wanted = /^https:\/\/[^/]+\/archives\/(\w+)/.exec(written)?.[1] ?? written.replace(/^#/, '');
  const id = wanted.toUpperCase();
  // A channel's name cannot have capitals, so it cannot pass for an ID as Slack writes them.
  const byId = joined.filter((channel) => channel.id === wanted);
  const named = byId.length > 0 ? byId : joined.filter((channel) => folded(channel.name ?? '') === folded(wanted));
  const ids = named.map((channel) => channel.id);
  if (ids.length > 1) throw new ThreadworkError('bad_usage', ACCESS_ERRORS.ambiguous('--in', written, ids));
  const [conversation = /^[CGD][A-Z\d]{8,}$/.test(id) ? id : undefined] = ids;
  if (conversation === undefined) throw new ThreadworkError('not_found', ACCESS_ERRORS.noSuchChannel(written));
  const hasAssistant = isDirect(conversation) || joined.some((channel) => channel.id === conversation);
  return { conversation, isDirect: isDirect(conversation), hasAssistant };
}

const patience = () => ({ signal: new AbortController().signal, forMs: PATIENCE_MS });
const folded = (text: string) => text.normalize('NFC').toLowerCase().replace(/\s+/g, ' ').trim();

function valueOf<T>(read: Read<T>): T {
  if (read.ok) return read.value;
  throw new ThreadworkError('unavailable', ACCESS_ERRORS.unreadable(read.code));
}
