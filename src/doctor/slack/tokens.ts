import { z } from 'zod';
import { envFileOf } from '../../config/env-file.js';
import * as variables from '../../config/environment.js';
import { isBadToken, webTransport } from '../../slack/api.js';
import { patientApi, signIn } from '../../slack/inquiry.js';
import { DOING, SCOPES, TOKENS as SAY } from '../../wording/doctor-slack.js';
import { SETTINGS } from '../../wording/doctor.js';
import { failed, ok, orFail, skipped, type Check, type Visit } from '../check.js';
import { slackFor, troubleOf } from './link.js';

const Opened = z.object({ url: z.url({ protocol: /^wss?$/ }) });
const Bot = z.object({ bot: z.object({ app_id: z.string() }) });

/** As the runtime reads it. Each token is judged alone. */
function transportFor({ need, configFile }: Visit, token: (env: variables.Environment) => string) {
  const env = need('env');
  return orFail(() => webTransport(token(env), variables.slackApiUrl(env)), SETTINGS.inEnv(envFileOf(configFile)));
}

export const botToken: Check = {
  id: 'slack.bot_token',
  title: 'Bot token',
  async *run(visit) {
    const transport = await transportFor(visit, variables.botToken);
    const read = await signIn(patientApi(transport, visit));
    if (!read.ok) return yield isBadToken(read) ? failed(SAY.botRefused(read.code)) : troubleOf(DOING.signIn, read);
    visit.known.slack = { ...read.value, transport };
    yield ok(SAY.signedIn(read.value.handle, read.value.workspace));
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
    const transport = await transportFor(visit, variables.appToken);
    const read = await patientApi(transport, visit).call('apps.connections.open', {}, Opened);
    if (!read.ok) {
      const isRefused = isBadToken(read) || read.code === 'missing_scope';
      return yield isRefused ? failed(SAY.appRefused(read.code)) : troubleOf(DOING.askForLink, read);
    }
    const [ofToken, ofBot] = await appsOf(variables.appToken(visit.need('env')), visit);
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
