import { z } from 'zod';
import type { Read } from '../actors/channel.js';
import { systemClock, type Clock } from '../clock.js';
import { botToken, slackApiUrl, type Environment } from '../config/environment.js';
import { Account } from '../config/fields.js';
import { ThreadworkError } from '../errors.js';
import { accountsNamed, readAccounts } from '../setup/members.js';
import { isBadToken, webTransport, type SlackApi } from '../slack/api.js';
import { readRoom } from '../slack/audience.js';
import { Directory } from '../slack/directory.js';
import { joinedOf, patientApi, signIn } from '../slack/inquiry.js';
import { isDirect } from '../slack/messages.js';
import type { Place, Workspace } from '../views/access-workspace.js';
import { ACCESS_ERRORS } from '../wording/access.js';
import { INIT } from '../wording/init.js';

/** Reads through the runtime's own directory and room reader. It opens no socket, so it needs only the bot token. */
export async function slackWorkspace(env: Environment, clock: Clock = systemClock): Promise<Workspace> {
  const api = patientApi(webTransport(botToken(env), slackApiUrl(env)), { clock });
  const { self } = valueOf(await signIn(api));
  const directory = new Directory(api, self, clock);
  const rooms = new Map<string, ReturnType<typeof readRoom>>();
  return {
    profile: (account) => directory.profile(account),
    audience(conversation) {
      const read = rooms.get(conversation) ?? readRoom(api, directory, self, conversation);
      rooms.set(conversation, read);
      return read;
    },
    findAccount: (written) => findAccount(api, self.team, written),
    findPlace: (written) => findPlace(api, written),
  };
}

/** An ID comes first, since anyone can take another's ID for their display name. */
async function findAccount(api: SlackApi, team: string, written: string): Promise<string> {
  const account = Account.safeParse(written).data;
  if (account) {
    const read = await api.call('users.info', { user: account }, z.unknown());
    if (read.ok) return account;
    if (read.why !== 'gone') valueOf(read);
  }
  const named = accountsNamed(valueOf(await readAccounts(api, team)), written);
  const active = named.filter(({ standing }) => standing !== 'deactivated');
  const [first, ...others] = active.length > 0 ? active : named;
  if (!first) throw new ThreadworkError('not_found', ACCESS_ERRORS.noSuchPerson(written));
  if (others.length === 0) return first.id;
  const choices = [first, ...others].map(({ id, name }) => `${id} (${name})`);
  throw new ThreadworkError('bad_usage', ACCESS_ERRORS.ambiguous('--as', written, choices));
}

async function findPlace(api: SlackApi, written: string): Promise<Place> {
  const joined = valueOf(await joinedOf(api, ['public', 'private', 'group']));
  const wanted = /^https:\/\/[^/]+\/archives\/(\w+)/.exec(written)?.[1] ?? written.replace(/^#/, '');
  const id = wanted.toUpperCase();
  // A channel's name cannot have capitals, so it cannot pass for an ID as Slack writes them.
  const byId = joined.filter((channel) => channel.id === wanted);
  const named = byId.length > 0 ? byId : joined.filter((channel) => folded(channel.name) === folded(wanted));
  const ids = named.map((channel) => channel.id);
  if (ids.length > 1) throw new ThreadworkError('bad_usage', ACCESS_ERRORS.ambiguous('--in', written, ids));
  const [conversation = /^[CGD][A-Z\d]{8,}$/.test(id) ? id : undefined] = ids;
  if (conversation === undefined) throw new ThreadworkError('not_found', ACCESS_ERRORS.noSuchChannel(written));
  const hasAssistant = isDirect(conversation) || joined.some((channel) => channel.id === conversation);
  return { conversation, isDirect: isDirect(conversation), hasAssistant };
}

const folded = (text: string) => text.normalize('NFC').toLowerCase();

function valueOf<T>(read: Read<T>): T {
  if (read.ok) return read.value;
  if (isBadToken(read)) throw new ThreadworkError('bad_token', INIT.botToken.refused(read.code));
  throw new ThreadworkError('unavailable', ACCESS_ERRORS.unreadable(read.code));
}
