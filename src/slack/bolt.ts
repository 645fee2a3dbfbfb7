import { App } from '@slack/bolt';
import type { Runtime } from '../actors/runtime.js';
import type { SlackAccess } from '../config/environment.js';
import type { Log } from '../log.js';
import { clientOptions, silentLogger } from './api.js';
import type { CatchUp } from './catch-up.js';
import type { Directory } from './directory.js';
import type { Identity } from './identity.js';
import { SavingReceiver } from './receiver.js';
import type { Connect } from './socket.js';

interface BoltParts {
  access: SlackAccess;
  self: Identity;
  directory: Directory;
  runtime: Runtime;
  connect: Connect;
  catchUp: CatchUp;
  log: Log;
}

/** Slack's events. Messages and presses are saved by the receiver; the listeners here only hasten a recheck or show a Home, and may be lost. */
export function createBoltApp({ access, self, directory, runtime, connect, catchUp, log }: BoltParts): App {
  const receiver = new SavingReceiver({
    connect,
    self,
    log,
    async save(incoming) {
      if (await runtime.accept(incoming)) catchUp.afterEvent(incoming);
    },
    press: (press) => runtime.press(press),
    pressHome: (press) => runtime.pressHome(press),
    onGap: () => catchUp.gap(),
    onRateLimited: () => catchUp.rateLimited(),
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
  // People mention the assistant first and invite it afterwards.
  app.event('member_joined_channel', async ({ event }) => {
    if (event.user === self.user) catchUp.gap();
  });
  app.event('message', async ({ event }) => {
    if (event.subtype?.startsWith('channel_convert_to_')) runtime.audienceChanged(event.channel);
  });
  app.event('user_change', async ({ event }) => {
    directory.forget(event.user.id);
    runtime.audienceChanged(undefined, event.user.id);
    runtime.accessChanged(event.user.id);
  });
  app.event('member_left_channel', async ({ event }) => runtime.accessChanged(event.user));
  app.event('app_home_opened', async ({ event }) => {
    // The Messages tab sends this event too.
    if (event.tab === 'home') runtime.homeOpened(event.user);
  });
  return app;
}
