import type { Writes } from '../persistence/store.js';
import type { Channel, Room } from './channel.js';

export type NameOf = (account: string) => string;

/** For display only. */
export async function namesOf(channel: Channel, accounts: readonly string[]): Promise<NameOf> {
  const names = new Map<string, string>();
  for (const account of new Set(accounts)) {
    const profile = await channel.profile(account);
    if (profile.ok) names.set(account, profile.value.name);
  }
  return (account) => names.get(account) ?? 'someone';
}

/** Keeps what these people, and this room, are called, so that a Work's history can name them. */
export async function keepNames(channel: Channel, accounts: readonly string[], room?: Room): Promise<Writes> {
  const profiles = await Promise.all([...new Set(accounts)].map((account) => channel.profile(account)));
  return ({ names }) => {
    for (const { account: id, name } of profiles.flatMap((read) => (read.ok ? [read.value] : [])))
      names.put(['person', id], { id, name });
    if (room)
      names.put(['conversation', room.audience.conversation], { id: room.audience.conversation, name: room.name });
  };
}
