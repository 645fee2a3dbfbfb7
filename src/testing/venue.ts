import type { Channel, Message } from '../actors/channel.js';
import { systemClock } from '../clock.js';
import { slackAccess } from '../config/environment.js';
import type { Thread } from '../persistence/records.js';
import { Sandbox } from '../sandbox/sandbox.js';
import { BOT_USER } from '../sandbox/workspace.js';
import { SlackApi, webTransport } from '../slack/api.js';
import { slackChannel } from '../slack/channel.js';
import { Directory } from '../slack/directory.js';
import { identify } from '../slack/identity.js';
import { messageOf } from '../slack/messages.js';
import { escape } from '../slack/mrkdwn.js';

/** A working channel, and a room in it that one full member of the team has to themselves. */
export interface Venue {
  channel: Channel;
  /** That member's account. */
  author: string;
  /** With no thread, they start one by mentioning the assistant. With one, they reply there with no mention. */
  say(text: string, thread?: Thread): Message | Promise<Message>;
  /** The text of all that the assistant has posted anywhere, oldest first. */
  posts(): string[] | Promise<string[]>;
  close?(): void | Promise<void>;
}

/** A private channel in the sandbox, reached through Slack's own SDK. */
export async function slackVenue(): Promise<Venue> {
  const sandbox = await Sandbox.start();
  const { workspace } = sandbox;
  const author = workspace.addUser('U0SAMPLE01', 'Sample Asker');
  const room = workspace.open('private', [author]);
  const access = slackAccess(sandbox.env);
  const parts = { access, clock: systemClock, log: { info() {}, warn() {}, error() {} } };
  const api = new SlackApi(webTransport(access.botToken, access.apiUrl), parts.clock, parts.log);
  const self = await identify(api, parts, new AbortController().signal);
  return {
    author,
    channel: slackChannel({ api, access, self, directory: new Directory(api, self, parts.clock), assistantName: 'JR' }),
    say(words, { thread }: Partial<Thread> = {}) {
      const text = `${thread ? '' : `<@${BOT_USER}> `}${escape(words)}`;
      const ts = workspace.say(room, author, text, { thread, events: [] });
      const message = messageOf(room, { ts, thread_ts: thread, user: author, text }, self);
      if (!message) throw new Error("The sandbox's own message was not understood");
      return message;
    },
    posts: () =>
      [...workspace.conversations.keys()]
        .flatMap((conversation) => workspace.posts(conversation))
        .toSorted((a, b) => a.ts.localeCompare(b.ts))
        .map(({ text }) => text),
    close: () => sandbox.close(),
  };
}
