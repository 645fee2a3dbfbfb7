/** The least that a channel of someone's own can be: one room, in memory. */
export function ownVenue(changes = {}) {
  const posts: { key: string; text: string }[] = [];
  const readers = [{ account: 'U0SAMPLE02', standing: 'member' as const }];
  let serial = 0;
  const ok = <T>(value: T) => Promise.resolve({ ok: true as const, value });
  return {
    author: 'U0SAMPLE02',
    readers,
    posts: () => posts.map(({ text }) => text),
    say(text, thread?) {
      const id = `m${String((serial += 1)).padStart(6, '0')}`;
      const at = Date.now();
      return {
        id,
        at,
        text,
        words: text,
        revision: at * 1000,
        author: 'U0SAMPLE02',
        thread: thread ?? { conversation: 'room', thread: id },
        startsThread: !thread,
        mentionsAssistant: !thread,
        direct: false,
        fromApp: false,
        opensWithOtherMention: false,
      };
    },
    channel: {
      audience: (conversation) =>
        ok({ name: 'the room', audience: { conversation, open: false, shared: false, readers: [...readers] } }),
      profile: (account) => ok({ account, standing: 'member' as const, name: 'Sample Asker', timeZone: 'UTC' }),
      history: () => ok([]),
      plain: (text) => Promise.resolve(text),
      compose: ({ markdown }) => [markdown],
      send: ({ key }, text) => Promise.resolve({ type: 'sent' as const, message: String(posts.push({ key, text })) }),
      find: ({ key }) =>
        Promise.resolve(
          posts.some((post) => post.key === key)
            ? { type: 'found' as const, message: key }
            : { type: 'absent' as const },
        ),
      showWorking: () => Promise.resolve(),
      ...changes,
    },
  };
}
