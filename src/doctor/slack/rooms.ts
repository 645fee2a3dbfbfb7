import { z } from 'zod';
import type { Audience, Reader } from '../../access/audience.js';
import { conversationsIn } from '../../access/labels.js';
import { narrowingOf, type Narrowing } from '../../access/narrowing.js';
import type { Policy } from '../../access/policy.js';
import type { Config } from '../../config/config.js';
import { readRoom } from '../../slack/audience.js';
import { joinedOf, KINDS } from '../../slack/inquiry.js';
import { DOING, ROOMS as SAY } from '../../wording/doctor-slack.js';
import { failed, note, ok, skipped, warning, type Check } from '../check.js';
import { slackFor } from './link.js';

const Info = z.object({ channel: z.object({ name: z.string().nullish(), is_archived: z.boolean().nullish() }) });

export const channels: Check = {
  id: 'slack.channels',
  title: 'Channels',
  async *run(visit) {
    const named = namedIn(visit.need('config'));
    const { api, must, handle, trouble } = slackFor(visit);
    const joined = await must(DOING.listChannels, joinedOf(api, KINDS));
    visit.known.joined = joined;

    const count = joined.filter(({ kind }) => kind === 'public' || kind === 'private').length;
    yield count > 0 ? ok(SAY.joined(count)) : warning(SAY.inNone(handle));
    for (const [id, key] of named) {
      if (joined.some((one) => one.id === id)) continue;
      const read = await api.call('conversations.info', { channel: id }, Info);
      if (!read.ok && read.why !== 'gone') return yield trouble(DOING.listChannels, read);
      const { name, is_archived } = read.ok ? read.value.channel : {};
      const shown = name ? `#${name}` : id;
      yield failed(is_archived ? SAY.archived(shown, key) : SAY.notIn(shown, key, handle));
    }
  },
};

/** Each channel that the configuration names, with a key that names it. */
function namedIn({ folders, lists, policy }: Config): Map<string, string> {
  const ofSources = folders.flatMap(({ label, rules }) => [label, ...rules.map((rule) => rule.label)]);
  const byKey = {
    'trial.channels': policy.trial?.channels ?? [],
    'direct_messages.forum': [policy.directMessages.forum ?? []].flat(),
    lists: conversationsIn(lists.map(({ label }) => label)),
    sources: conversationsIn(ofSources),
  };
  return new Map(Object.entries(byKey).flatMap(([key, ids]) => ids.map((id) => [id, key] as const)));
}

export const rooms: Check = {
  id: 'slack.rooms',
  title: 'Rooms',
  limitMs: 10 * 60_000,
  async *run(visit) {
    const { policy } = visit.need('config');
    const { api, directory, self, must, trouble } = slackFor(visit);
    const all = visit.need('joined').filter(({ kind }) => kind !== 'direct');
    if (all.length === 0) return yield skipped(SAY.noRooms);
    let plain = 0;
    // One at a time, to leave a running runtime its share of the rate limits.
    for (const { id } of all) {
      const read = await readRoom(api, directory, self, id);
      if (!read.ok) {
        yield trouble(DOING.readRoom(id), read);
        // The other rooms would fail alike.
        if (read.why === 'offline' || read.code === 'missing_scope') return;
        continue;
      }
      const { name, audience } = read.value;
      const room = name.startsWith('#') ? name : `${name} (${id})`;
      if (audience.shared || audience.readers.some(({ standing }) => standing === 'external')) {
        yield note(SAY.shared(room));
        continue;
      }
      const narrowers = narrowersOf(policy, audience);
      if (narrowers.length === 0) plain += 1;
      for (const { reader, lacks } of narrowers) {
        const profile = await must(DOING.lookUp, directory.profile(reader.account));
        yield warning((reader.standing === 'app' ? SAY.app : SAY.guest)(room, profile, lacks));
      }
    }
    if (plain > 0) yield ok(SAY.plain(plain, all.length));
  },
};

/** The apps and guests without whom the room could read more. */
function narrowersOf(policy: Policy, room: Audience): Narrowing['by'] {
  const anyMember: Reader = { account: '', standing: 'member' };
  const requester = room.readers.find(({ standing }) => standing === 'member') ?? anyMember;
  // A public channel is read as a private one with a member who holds no label, since a guest narrows that too.
  const readers = room.open ? [...room.readers, anyMember] : room.readers;
  return narrowingOf(policy, requester, { ...room, open: false, readers }).byAppsAndGuestsAlone;
}
