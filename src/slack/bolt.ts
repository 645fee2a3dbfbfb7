import { App } from '@slack/bolt';
import type { Runtime } from '../actors/runtime.js';
import type { Clock } from '../clock.js';
import type { SlackAccess } from '../config/environment.js';
import type { Log } from '../log.js';
import { clientOptions, silentLogger } from './api.js';
import type { Directory } from './directory.js';
import type { Identity } from './identity.js';
import { SavingReceiver } from './receiver.js';

interface BoltParts {
  access: SlackAccess;
  self: Identity;
  directory: Directory;
  runtime: Runtime;
  clock: Clock;
  log: Log;
}

/** Slack's events. Messages are saved by the receiver; the listeners here only hasten a recheck, and may be lost. */
export function createBoltApp({ access, self, directory, runtime, clock, log }: BoltParts): App {
  const accountChanged = (account?: string) => {
    directory.forget(account);
    runtime.audienceChanged();
  };
  const receiver = new SavingReceiver({
    access,
    self,
    clock,
    log,
    save: (message) => runtime.accept(message),
    onConnected() {
      log.info('Connected to Slack');
      accountChanged();
    },
  });
  const app = new App({
    receiver,
    authorize: () => Promise.resolve({ botToken: access.botToken, botId: self.bot, botUserId: self.user }),
    clientOptions: clientOptions(access.apiUrl),
    logger: silentLogger,
    convoStore: false,
  });

  for (const type of ['member_joined_channel', 'member_left_channel', 'channel_shared', 'channel_unshared'] as const) {
    app.event(type, async ({ event }) => runtime.audienceChanged(event.channel));
  }
  app.event('message', async ({ event }) => {
    if (event.subtype?.startsWith('channel_convert_to_')) runtime.audienceChanged(event.channel);
  });
  app.event('user_change', async ({ event }) => accountChanged(event.user.id));
  return app;
}
