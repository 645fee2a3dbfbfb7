// All that init asks of Slack. It only reads.
import { z } from 'zod';
import type { Unreadable } from '../actors/channel.js';
import { systemClock } from '../clock.js';
import { ThreadworkError } from '../errors.js';
import { isBadToken, webTransport, type SlackApi } from '../slack/api.js';
import { Directory } from '../slack/directory.js';
import type { Identity } from '../slack/identity.js';
import { Conversation, joinedOf, patientApi, signIn } from '../slack/inquiry.js';
import { slackLists } from '../slack/lists.js';
import { INIT } from '../wording/init.js';
import { LIST_PROBLEMS } from '../wording/lists.js';
import { oneLine } from './dialogue.js';
import { readAccounts, type Account } from './members.js';

const apiFor = (token: string, apiUrl: string) => patientApi(webTransport(token, apiUrl), { clock: systemClock });

export class Workspace {
  private constructor(
    private readonly api: SlackApi,
    private readonly apiUrl: string,
    readonly self: Identity,
    readonly name: string,
  ) {}

  static async open(botToken: string, apiUrl: string): Promise<Workspace> {
    const api = apiFor(botToken, apiUrl);
    const read = await signIn(api);
    if (!read.ok) throw failed(read, apiUrl, INIT.botToken.refused);
    return new Workspace(api, apiUrl, read.value.self, oneLine(read.value.workspace));
  }

  /** Asks for a socket's address, and does not connect: a second connection would take a running assistant's events. */
  async tryAppToken(token: string): Promise<void> {
    const read = await apiFor(token, this.apiUrl).call('apps.connections.open', {}, z.unknown());
    if (read.ok) return;
    if (read.code === 'missing_scope') throw new ThreadworkError('bad_token', INIT.appToken.refused(read.code));
    throw failed(read, this.apiUrl, INIT.appToken.refused);
  }

  async accounts(onCount: (count: number) => void): Promise<Account[]> {
    const read = await readAccounts(this.api, this.self.team, onCount);
    if (read.ok) return read.value;
    throw failed(read, this.apiUrl);
  }

  /** Those that the assistant has been invited to. */
  async channels(): Promise<Conversation[]> {
    const read = await joinedOf(this.api, ['public', 'private']);
    if (read.ok) return read.value;
    throw failed(read, this.apiUrl);
  }

  async channel(id: string): Promise<Conversation | undefined> {
    const read = await this.api.call('conversations.info', { channel: id }, z.object({ channel: Conversation }));
    if (read.ok) return read.value.channel;
    if (read.why === 'gone') return undefined;
    throw failed(read, this.apiUrl);
  }

  async list(id: string): Promise<{ title: string; tasks: number } | { problem: string }> {
    const lists = slackLists(this.api, new Directory(this.api, this.self, systemClock));
    const read = await lists.read({ id, label: '', columns: {} }, new AbortController().signal);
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
