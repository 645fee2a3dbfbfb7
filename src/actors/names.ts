import type { Channel } from './channel.js';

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
