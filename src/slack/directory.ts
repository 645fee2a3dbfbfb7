import pLimit from 'p-limit';
import { z } from 'zod';
import type { Profile, Read } from '../actors/channel.js';
import type { Clock } from '../clock.js';
import type { SlackApi } from './api.js';
import type { Identity } from './identity.js';

/** A change also arrives as an event. This bounds how long a lost one goes unnoticed. */
const CACHE_MS = 5 * 60_000;
/** For more unknown accounts than this, listing the workspace takes fewer calls than asking for each. */
const LIST_ABOVE = 20;
const LOOKUPS_AT_ONCE = 8;

const User = z.object({
  id: z.string(),
  team_id: z.string().nullish(),
  name: z.string().nullish(),
  real_name: z.string().nullish(),
  profile: z.object({ display_name: z.string().nullish() }).nullish(),
  tz: z.string().nullish(),
  deleted: z.boolean().nullish(),
  is_bot: z.boolean().nullish(),
  is_restricted: z.boolean().nullish(),
  is_ultra_restricted: z.boolean().nullish(),
  is_stranger: z.boolean().nullish(),
});
type User = z.infer<typeof User>;

/** Who each account is, remembered for a few minutes. */
export class Directory {
  /** Replaced whole by `forget`, so that a lookup that began before a change cannot store its stale answer. */
  #known = new Map<string, { at: number; profile: Promise<Read<Profile>> }>();

  constructor(
    private readonly api: SlackApi,
    private readonly self: Identity,
    private readonly clock: Clock,
  ) {}

  profile(account: string): Promise<Read<Profile>> {
    const known = this.#known;
    const remembered = this.#remembered(account);
    if (remembered) return remembered;
    const profile = this.#lookUp(account).then((read) => {
      if (!read.ok) known.delete(account);
      return read;
    });
    known.set(account, { at: this.clock.now(), profile });
    return profile;
  }

  async profiles(accounts: readonly string[]): Promise<Read<Profile[]>> {
    const unknown = accounts.filter((account) => !this.#remembered(account)).length;
    if (unknown > LIST_ABOVE) await this.#listAll();
    const lookUp = (account: string) => this.profile(account);
    const reads = await (unknown > LOOKUPS_AT_ONCE
      ? pLimit(LOOKUPS_AT_ONCE).map(accounts, lookUp)
      : Promise.all(accounts.map(lookUp)));
    return (
      reads.find((read) => !read.ok) ?? { ok: true, value: reads.flatMap((read) => (read.ok ? [read.value] : [])) }
    );
  }

  /** Forgets one account, or all. */
  forget(account?: string): void {
    this.#known = new Map(account === undefined ? [] : [...this.#known].filter(([known]) => known !== account));
  }

  #remembered(account: string): Promise<Read<Profile>> | undefined {
    const entry = this.#known.get(account);
    return entry && Math.abs(this.clock.now() - entry.at) < CACHE_MS ? entry.profile : undefined;
  }

  async #lookUp(account: string): Promise<Read<Profile>> {
    const read = await this.api.call('users.info', { user: account }, z.object({ user: User }));
    if (read.ok) return { ok: true, value: this.#profileOf(read.value.user) };
    return read.why === 'gone' ? { ok: true, value: this.#profileOf({ id: account }) } : read;
  }

  /** Only a shortcut: whoever it misses is looked up alone. */
  async #listAll(): Promise<void> {
    const [known, at] = [this.#known, this.clock.now()];
    const read = await this.api.pages('users.list', {}, z.object({ members: z.array(User) }));
    for (const user of read.ok ? read.value.flatMap((page) => page.members) : []) {
      known.set(user.id, { at, profile: Promise.resolve({ ok: true, value: this.#profileOf(user) }) });
    }
  }

  #profileOf(user: User): Profile {
    const name = user.profile?.display_name || user.real_name || user.name || 'someone';
    const profile = { account: user.id, standing: this.#standingOf(user), name, timeZone: knownZone(user.tz) };
    return user.deleted ? { ...profile, deactivated: true } : profile;
  }

  #standingOf(user: User): Profile['standing'] {
    // `is_stranger` alone misses people from connected organisations.
    if (user.is_stranger || user.team_id !== this.self.team) return 'external';
    if (user.is_restricted || user.is_ultra_restricted) return 'guest';
    return user.is_bot ? 'app' : 'member';
  }
}

const zones = new Map<string, string>();

function knownZone(zone: string | null | undefined): string {
  if (!zone) return 'UTC';
  try {
    // Making a formatter is slow, and a workspace has few zones.
    if (!zones.has(zone)) zones.set(zone, new Intl.DateTimeFormat('en', { timeZone: zone }).resolvedOptions().timeZone);
    return zone;
  } catch {
    return 'UTC';
  }
}
