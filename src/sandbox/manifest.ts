import { readFileSync } from 'node:fs';
import { z } from 'zod';
import type { ConversationKind } from './workspace.js';

const Manifest = z.object({
  features: z.object({ app_home: z.object({ home_tab_enabled: z.boolean() }) }),
  oauth_config: z.object({ scopes: z.object({ bot: z.array(z.string()) }) }),
  settings: z.object({ event_subscriptions: z.object({ bot_events: z.array(z.string()) }) }),
});

const manifest = Manifest.parse(
  JSON.parse(readFileSync(new URL('../../slack-manifest.json', import.meta.url), 'utf8')),
);

/** The sandbox grants what the shipped manifest asks for and no more, so a missing scope fails here first. */
export const SCOPES = manifest.oauth_config.scopes.bot;
export const HAS_HOME = manifest.features.app_home.home_tab_enabled;
export const SUBSCRIPTIONS = manifest.settings.event_subscriptions.bot_events;

/** How scopes and subscriptions name each kind of conversation. */
export const FAMILY: Record<ConversationKind, string> = {
  public: 'channels',
  private: 'groups',
  im: 'im',
  mpim: 'mpim',
};
