// All that init asks of Slack. It only reads.
import { z } from 'zod';
import type { Unreadable } from '../actors/channel.js';
import { systemClock } from '../clock.js';
import { ThreadworkError } from '../errors.js';
import { isBadToken, SlackApi, webTransport } from '../slack/api.js';
import { Directory } from '../slack/directory.js';
import type { Identity } from '../slack/identity.js';
import { lenientArray } from '../slack/lenient.js';
import { slackLists } from '../slack/lists.js';
import { INIT } from '../wording/init.js';
import { LIST_PROBLEMS } from '../wording/lists.js';
import { oneLine } from './dialogue.js';
import { accountOf, SlackUser, type Account } from './members.js';

/** Slack's limits reset each minute, and a large workspace has many pages. */
const PATIENCE = { signal: new AbortController().signal, forMs: 180_000 };
const QUIET = { info() {}, warn() {}, error() {} };

const AuthTest = z.object({ team: z.string().catch(''), team_id: z.string(), user_id: z.string(), bot_id: z.string() });
const Channel = z
  .object({ id: z.string(), name: z.string().catch(''), is_private: z.boolean().catch(false) })
  .transform(({ id, name, is_private }) => ({ id, name: oneLine(name), isPrivate: is_private }));
export type Channel = z.infer<typeof Channel>;

const apiFor = (token: string, apiUrl: string) => new SlackApi(webTransport(token, apiUrl), systemClock, QUIET);

export class Workspace {
  private constructor(
    private readonly api: SlackApi,
    private readonly apiUrl: string,
    readonly self: Identity,
    readonly name: string,
  ) {}

  static async open(botToken: string, apiUrl: string): Promise<Workspace> {
    const api = apiFor(botToken, apiUrl);
    const read = await api.call('auth.test', {}, AuthTest);
    if (!read.ok) throw failed(read, apiUrl, INIT.botToken.refused);
    const { team, team_id, user_id, bot_id } = read.value;
    return new Workspace(api, apiUrl, { team: team_id, user: user_id, bot: bot_id }, oneLine(team) || team_id);
  }

  /** Asks for a socket's address, and does not connect: a second connection would take a running assistant's events. */
  async tryAppToken(token: string): Promise<void> {
    const read = await apiFor(token, this.apiUrl).call('apps.connections.open', {}, z.unknown());
    if (read.ok) return;
    if (read.code === 'missing_scope') throw new ThreadworkError('bad_token', INIT.appToken.refused(read.code));
    throw failed(read, this.apiUrl, INIT.appToken.refused);
  }

  /** Every account, on every page. */
  async accounts(onCount: (count: number) => void): Promise<Account[]> {
    let count = 0;
    const Page = z.object({ members: lenientArray(SlackUser) }).transform(({ members }) => {
      onCount((count += members.length));
      return members;
    });
    const read = await this.api.pages('users.list', { limit: 200 }, Page, PATIENCE);
    if (!read.ok) throw failed(read, this.apiUrl);
    // Someone who joins between two pages pushes another onto both.
    const users = new Map(read.value.flat().map((user) => [user.id, user]));
    return [...users.values()].map((user) => accountOf(user, this.self.team));
  }

  /** Those that the assistant has been invited to. */
  async channels(): Promise<Channel[]> {
    const args = { types: 'public_channel,private_channel', exclude_archived: true };
    const Page = z.object({ channels: lenientArray(Channel) });
    const read = await this.api.pages('users.conversations', args, Page, PATIENCE);
    if (!read.ok) throw failed(read, this.apiUrl);
    return read.value.flatMap(({ channels }) => channels);
  }

  async channel(id: string): Promise<Channel | undefined> {
    const read = await this.api.call('conversations.info', { channel: id }, z.object({ channel: Channel }));
    if (read.ok) return read.value.channel;
    if (read.why === 'gone') return undefined;
    throw failed(read, this.apiUrl);
  }

  async list(id: string): Promise<{ title: string; tasks: number } | { problem: string }> {
    const lists = slackLists(this.api, new Directory(this.api, this.self, systemClock));
    const read = await lists.read({ id, label: '', columns: {} }, PATIENCE.signal);
    if (read.ok) return { title: oneLine(read.value.layout.name), tasks: read.value.tasks.length };
    if (read.problem === undefined) return { problem: failed(read, this.apiUrl).message };
    // The runtime's words are the assistant's, said in Slack.
    const known = (['notFound', 'noLists', 'noScope'] as const).find((why) => LIST_PROBLEMS[why](id) === read.problem);
    return { problem: INIT.listUnreadable(id, known ? INIT.listProblems[known] : oneLine(read.problem)) };
  }
}

function failed(failure: Unreadable, apiUrl: string, refused = INIT.botToken.refused): ThreadworkError {
  if (isBadToken(failure)) return new ThreadworkError('bad_token', refused(failure.code));
  if (failure.code === 'missing_scope') return new ThreadworkError('bad_token', INIT.missingScope);
  return new ThreadworkError('not_found', INIT.slackFailed(new URL(apiUrl).host, failure.code));
}
