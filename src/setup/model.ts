import { anthropicAccess, openAiAccess, type Environment } from '../config/environment.js';
import { ThreadworkError } from '../errors.js';
import { INIT } from '../wording/init.js';
import { addressIn, obtain } from './connect.js';
import { oneLine, refuse, type Dialogue } from './dialogue.js';
import type { InitFlags, ProviderName } from './flags.js';

export interface ModelChoice {
  entry: { provider: ProviderName; id?: string };
  /** For the .env. */
  variables: Record<string, string>;
}

const SERVICES = {
  anthropic: { key: 'ANTHROPIC_API_KEY', address: 'ANTHROPIC_BASE_URL', access: anthropicAccess },
  openai: { key: 'OPENAI_API_KEY', address: 'OPENAI_BASE_URL', access: openAiAccess },
};

/** The key is not tried here, since a call costs money. `doctor` tries it. */
export async function chooseModel(flags: InitFlags, found: Environment, dialogue: Dialogue): Promise<ModelChoice> {
  const { ask } = dialogue;
  const provider = flags.provider ?? (await ask?.choose<ProviderName>(INIT.provider, INIT.providers)) ?? 'offline';
  if (provider === 'offline') return { entry: { provider }, variables: {} };

  const { key, address, access } = SERVICES[provider];
  const env = { ...found };
  const checkAddress = (url = '') => (access({ [key]: 'any', [address]: url }), url);
  checkAddress(env[address]);
  let id = flags.model && modelName(flags.model);
  if (provider === 'openai' && ask) {
    env[address] = env[address]?.trim() || (await ask.text(INIT.server, checkAddress, INIT.serverPlaceholder));
    id ||= await ask.text(INIT.modelId, modelName);
  }
  const variables = addressIn(env, address, dialogue);
  if (provider === 'openai') dialogue.warn(INIT.noPrice);

  const mayGoWithout = provider === 'openai' && address in variables;
  const [secret] = await obtain(env, dialogue, {
    ...INIT.modelKey(key, mayGoWithout),
    read: (from) => access({ ...from, ...variables }).apiKey ?? '',
    attempt(value) {
      if (/^(?:xox|xapp-)/.test(value)) throw new ThreadworkError('bad_token', INIT.slackTokenAsKey(key));
    },
    offer: () => INIT.useFound(key),
  });
  // An empty value takes the place of a key that was turned down, which would otherwise be sent to this server.
  if (secret || env[key]?.trim()) variables[key] = secret;
  return { entry: { provider, ...(id && { id }) }, variables };
}

function modelName(typed: string): string {
  return oneLine(typed) || refuse(INIT.noModelId);
}
