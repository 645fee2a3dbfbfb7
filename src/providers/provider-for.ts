import type { Provider } from '../actors/provider.js';
import { anthropicAccess, openAiAccess, type Environment } from '../config/environment.js';
import type { ModelEntry } from '../config/model-entry.js';
import { offlineProvider } from './offline.js';

/** The configured provider. An SDK is slow to load, so only the one in use is, and only once its settings are good. */
export async function providerFor({ provider, id }: ModelEntry, env: Environment): Promise<Provider> {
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
