import { z } from 'zod';
import { envFileOf } from '../../config/env-file.js';
import { slackAccess } from '../../config/environment.js';
import { isBadToken, webTransport } from '../../slack/api.js';
import { DOING, SCOPES, TOKENS as SAY } from '../../wording/doctor-slack.js';
import { SETTINGS } from '../../wording/doctor.js';
import { failed, ok, orFail, skipped, type Check, type Visit } from '../check.js';
import { patientApi, slackFor, troubleOf } from './link.js';

const AuthTest = z.object({
  team: z.string().catch(''),
  team_id: z.string(),
  user: z.string().catch('the assistant'),
  user_id: z.string(),
  bot_id: z.string(),
  /** Where the SDK puts the x-oauth-scopes header. */
  response_metadata: z.object({ scopes: z.array(z.string()).optional() }).optional(),
});
const Opened = z.object({ url: z.url({ protocol: /^wss?$/ }) });
const Bot = z.object({ bot: z.object({ app_id: z.string() }) });

/** The runtime's reading of the variables, with a placeholder for the other token, so that each is judged alone. */
function accessFor({ need, configFile }: Visit, other: Record<string, string>) {
  return orFail(() => slackAccess({ ...need('env'), ...other }), SETTINGS.inEnv(envFileOf(configFile)));
}

export const botToken: Check = {
  id: 'slack.bot_token',
  title: 'Bot token',
  async *run(visit) {
    const access = await accessFor(visit, { SLACK_APP_TOKEN: 'xapp-' });
    const transport = webTransport(access.botToken, access.apiUrl);
    const read = await patientApi(transport, visit).call('auth.test', {}, AuthTest);
    if (!read.ok) return yield isBadToken(read) ? failed(SAY.botRefused(read.code)) : troubleOf(DOING.signIn, read);
    const { team, team_id, user, user_id, bot_id, response_metadata } = read.value;
    const self = { team: team_id, user: user_id, bot: bot_id };
    visit.known.slack = { transport, self, handle: user, scopes: response_metadata?.scopes };
    yield ok(SAY.signedIn(user, team || team_id));
  },
};

export const scopes: Check = {
  id: 'slack.scopes',
  title: 'Scopes',
  *run({ need }) {
    const slack = need('slack');
    const needed = Object.entries({ ...SCOPES.always, ...(need('config').lists.length > 0 && SCOPES.lists) });
    if (!slack.scopes) return yield skipped(SAY.scopesUntold);
    const missing = needed.filter(([scope]) => !slack.scopes?.includes(scope));
    slack.lacksScopes = missing.length > 0;
    for (const [scope, use] of missing) yield failed(SAY.noScope(scope, use));
    if (missing.length === 0) yield ok(SAY.scopesGranted(needed.length));
  },
};

/**
 * It asks for a link, and never opens it. Slack hands each event to any one open link, so even a moment's would take
 * some from a running runtime, or use up the retries that await a stopped one. A press of a button would be lost.
 */
export const socket: Check = {
  id: 'slack.socket',
  title: 'Socket',
  async *run(visit) {
    const { appToken, apiUrl } = await accessFor(visit, { SLACK_BOT_TOKEN: 'xoxb-' });
    const read = await patientApi(webTransport(appToken, apiUrl), visit).call('apps.connections.open', {}, Opened);
    if (!read.ok) {
      const isRefused = isBadToken(read) || read.code === 'missing_scope';
      return yield isRefused ? failed(SAY.appRefused(read.code)) : troubleOf(DOING.askForLink, read);
    }
    const [ofToken, ofBot] = await appsOf(appToken, visit);
    if (ofToken && ofBot && ofToken !== ofBot) return yield failed(SAY.twoApps(ofToken, ofBot));
    // The host alone: the rest of the address is the ticket.
    const { protocol, host } = new URL(read.value.url);
    const answers = await fetch(`${protocol.replace('ws', 'http')}//${host}/`, {
      method: 'HEAD',
      redirect: 'manual',
      signal: visit.signal,
    }).catch(() => undefined);
    yield answers ? ok(SAY.linkOffered) : failed(SAY.linkBlocked(host));
  },
};

/** An app-level token has its app's ID in it. With the tokens of two apps all calls succeed, and no event ever comes. */
async function appsOf(appToken: string, visit: Visit): Promise<(string | undefined)[]> {
  const ofToken = /^xapp-\d+-(A[A-Z\d]{8,12})-/.exec(appToken)?.[1];
  if (!ofToken || !visit.known.slack) return [];
  const { api, self } = slackFor(visit);
  const read = await api.call('bots.info', { bot: self.bot }, Bot);
  return [ofToken, read.ok ? read.value.bot.app_id : undefined];
}
