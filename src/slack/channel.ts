import type { Channel } from '../actors/channel.js';
import type { SlackAccess } from '../config/environment.js';
import { STATUS } from '../wording/notices.js';
import type { SlackApi } from './api.js';
import { readRoom } from './audience.js';
import { compose } from './compose.js';
import type { Directory } from './directory.js';
import { downloadFile } from './files.js';
import { readRecent, readThread } from './history.js';
import { publishHome } from './home.js';
import type { Identity } from './identity.js';
import { permalink, threadsLinkedIn } from './links.js';
import { slackLists } from './lists.js';
import { isDirect, mentionedIn, messageOf, plainText, type SlackMessage } from './messages.js';
import { closeCard, findPost, openDirect, sendEphemeral, sendPost, tracePosts } from './posts.js';
import { Statuses } from './statuses.js';

interface SlackParts {
  api: SlackApi;
  access: SlackAccess;
  directory: Directory;
  self: Identity;
  assistantName: string;
}

/** Catching up shares this method's limit, which resets each minute. A late answer is better than a blind one. */
const HISTORY_PATIENCE_MS = 65_000;

export function slackChannel({ api, access, directory, self, assistantName }: SlackParts): Channel {
  const statuses = new Statuses(api);
  const spoken = (conversation: string, messages: readonly SlackMessage[]) =>
    messages.flatMap((message) => messageOf(conversation, message, self) ?? []);

  async function nameOf(account: string): Promise<string> {
    if (account === self.user) return assistantName;
    const profile = await directory.profile(account);
    return profile.ok ? profile.value.name : 'someone';
  }

  return {
    audience: (conversation) => readRoom(api, directory, self, conversation),
    profile: (account) => directory.profile(account),
    async plain(text) {
      if (!/[<&]/.test(text)) return text;
      const names = new Map<string, string>();
      for (const account of new Set(mentionedIn(text))) names.set(account, await nameOf(account));
      return plainText(text, (account) => names.get(account) ?? 'someone');
    },
    compose,
    send: (post, text) => statuses.posting(post.destination, () => sendPost(api, post, text)),
    find: (post) => findPost(api, self, post),
    trace: (where, names) => tracePosts(api, self, where, names),
    closeCard: (card, text) => closeCard(api, card, text),
    showHome: (account, page) => publishHome(api, self, account, page),
    mentionsIn: (text) => [...new Set(mentionedIn(text))],
    lists: slackLists(api, directory),
    self: { account: self.user, url: self.url },
    threadsLinkedIn,
    linkTo: ({ conversation, thread }) => permalink(self, { conversation, message: thread }),
    directWith: (account) => openDirect(api, account),
    isDirect,
    whisper: (place, account, reply) => sendEphemeral(api, place, account, compose(reply)),
    download: (file, signal) => downloadFile(api, access, file, signal),
    async history(thread, signal) {
      const read = await readThread(api, thread, { signal, forMs: HISTORY_PATIENCE_MS });
      return read.ok ? { ok: true, value: spoken(thread.conversation, read.value) } : read;
    },
    async recent(conversation, since, signal) {
      // A message there may have been turned away, and must then not be read.
      if (isDirect(conversation)) return { ok: false, why: 'gone', code: 'direct' };
      const read = await readRecent(api, conversation, since, { signal, forMs: HISTORY_PATIENCE_MS });
      return read.ok
        ? { ok: true, value: { ...read.value, messages: spoken(conversation, read.value.messages) } }
        : read;
    },
    showWorking: (thread, working, isSlow) => statuses.set(thread, working ? STATUS[isSlow ? 'slow' : 'working'] : ''),
  };
}
