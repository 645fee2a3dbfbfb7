import { botToken, appToken, slackApiUrl, type Environment } from '../config/environment.js';
import { ThreadworkError } from '../errors.js';
import { INIT } from '../wording/init.js';
import { assistantName, createAppLink, DEFAULT_NAME } from './app-link.js';
import { fromFlag, refuse, type Dialogue } from './dialogue.js';
import type { InitFlags } from './flags.js';
import { Workspace } from './workspace.js';

export interface Connection {
  workspace: Workspace;
  /** Unless the app was made earlier, and has a name of its own. */
  name?: string;
  /** For the .env. */
  variables: Record<string, string>;
}

interface Secret<T> {
  variable: string;
  question: string;
  wrongKind: string;
  /** Shown while `attempt` runs, if that takes time. */
  trying?: string;
  /** Gives it from an environment, or throws if it is missing or of the wrong kind. */
  read: (env: Environment) => string;
  /** Throws if it does not work. */
  attempt: (secret: string) => T | Promise<T>;
  /** Asks whether to use one that was found. Without it, one that works is used. */
  offer?: (found: T) => string;
  beforeAsking?: () => void | Promise<void>;
}

/** Both Slack tokens, each tried as soon as it is known. */
export async function connect(flags: InitFlags, env: Environment, dialogue: Dialogue): Promise<Connection> {
  const { ask } = dialogue;
  const { name: flagged } = flags;
  let name = flagged === undefined ? undefined : await fromFlag('--name', () => assistantName(flagged));
  const apiUrl = slackApiUrl(env);
  const address = addressIn(env, 'SLACK_API_URL', dialogue);
  if (!ask && !env.SLACK_BOT_TOKEN?.trim()) throw new ThreadworkError('bad_token', INIT.noBotToken);

  const [bot, workspace] = await obtain(env, dialogue, {
    ...INIT.botToken,
    read: botToken,
    attempt: (token) => Workspace.open(token, apiUrl),
    offer: (found) => INIT.botToken.offer(found.name),
    async beforeAsking() {
      name ??= await ask?.text(INIT.name, assistantName, DEFAULT_NAME);
      dialogue.say(INIT.createApp);
      dialogue.link(createAppLink(name ?? DEFAULT_NAME));
      dialogue.say(INIT.botToken.where);
    },
  });
  dialogue.say(INIT.connected(workspace.name));
  // The app token that was found goes with the bot token that was found, and so with another app.
  const isOtherApp = Boolean(env.SLACK_BOT_TOKEN?.trim()) && bot !== env.SLACK_BOT_TOKEN?.trim();
  const [app] = await obtain(isOtherApp ? {} : env, dialogue, {
    ...INIT.appToken,
    read: appToken,
    attempt: (token) => workspace.tryAppToken(token),
    beforeAsking: () => dialogue.say(INIT.appToken.where),
  });
  return { workspace, name, variables: { SLACK_BOT_TOKEN: bot, SLACK_APP_TOKEN: app, ...address } };
}

/** A secret from the environment or the .env, or failing that from the person. */
export async function obtain<T>(
  env: Environment,
  dialogue: Dialogue,
  secret: Secret<T>,
): Promise<[secret: string, result: T]> {
  const { ask } = dialogue;
  const { variable, read, attempt, offer, trying } = secret;
  const tried = async (value: string): Promise<[string, T]> => [value, await attempt(value)];
  const found = () => (trying ? dialogue.during(trying, () => tried(read(env))) : tried(read(env)));
  if (!ask) return found();
  if (env[variable]?.trim()) {
    try {
      const result = await found();
      if (!offer || (await ask.confirm(offer(result[1]), true))) return result;
    } catch (error) {
      if (!(error instanceof ThreadworkError && error.code === 'bad_token')) throw error;
      dialogue.warn(error.message);
    }
  }
  await secret.beforeAsking?.();
  return ask.secret(secret.question, (typed) => {
    // What was copied from a shell or another .env may bring its name and quotes along.
    const value = typed.replace(/^(?:export +)?[A-Z_]+ *= */, '').replace(/^(["'])(.*)\1$/, '$2');
    try {
      read({ [variable]: value });
    } catch {
      refuse(secret.wrongKind);
    }
    return tried(value.trim());
  });
}

/** A secret is saved with the address that it was given for, so that a later command sends it nowhere else. */
export function addressIn(env: Environment, variable: string, dialogue: Dialogue): Record<string, string> {
  const address = env[variable]?.trim();
  if (!address) return {};
  dialogue.say(INIT.otherAddress(variable, new URL(address).host));
  return { [variable]: address };
}
