import type { Provider } from '../actors/provider.js';
import { anthropicAccess, jevAccess, openAiAccess, type Environment } from '../config/environment.js';
import type { ModelEntry } from '../config/model-entry.js';
import { offlineProvider } from './offline.js';

/** The configured provider. An SDK is slow to load, so only the one in use is, and only once its settings are good. */
export async function providerFor(model: ModelEntry, env: Environment): Promise<Provider> {
  if (!model.choices) return conversing(model, env);
  const options = { model: model.choices.id, ...jevAccess(env) };
  // The ID stays: it says whose sessions these are, and a side decision has none.
  return { ...(await conversing(model, env)), choose: (await import('./jev.js')).jevChooser(options) };
}

async function conversing({ provider, id }: ModelEntry, env: Environment): Promise<Provider> {
  switch (provider) {
    case 'offline':
      return offlineProvider;
    case 'anthropic': {
      const options = { model: id, ...anthropicAccess(env) };
      return (await import('./anthropic.js')).anthropicProvider(options);
    }
    case 'openai': {
      const options = { model: id, ...openAiAccess(env) };
      return (await import('./openai.js')).openAiProvider(options);
    }
  }
}
