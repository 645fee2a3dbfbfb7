import { z } from 'zod';
import type { Read } from '../actors/channel.js';
import type { SlackApi } from '../slack/api.js';
import { lenientArray } from '../slack/lenient.js';
import { INIT } from '../wording/init.js';
import { oneLine, refuse } from './dialogue.js';
import { itemsIn } from './flags.js';

const text = z.string().catch('').transform(oneLine);
const flag = z.boolean().catch(false);

export const SlackUser = z.object({
  id: z.string().regex(/^[A-Z\d]+$/),
  team_id: text,
  name: text,
  real_name: text,
  profile: z.object({ display_name: text, title: text }).catch({ display_name: '', title: '' }),
  deleted: flag,
  is_bot: flag,
  is_restricted: flag,
  is_ultra_restricted: flag,
  is_stranger: flag,
});

export interface Account {
  id: string;
  name: string;
  /** What follows @ in Slack. */
  displayName: string;
  username: string;
  title: string;
  standing: 'member' | 'guest' | 'app' | 'deactivated' | 'external';
}

/** Slack's own accounts do not say that they are bots. */
const SYSTEM = ['USLACKBOT', 'USLACK'];
/** Leaves room for an ID after it. */
const KEY_CHARS = 40;

/** Every account, on every page. */
export async function readAccounts(
  api: SlackApi,
  team: string,
  onCount?: (count: number) => void,
): Promise<Read<Account[]>> {
  // Someone who joins between two pages pushes another onto both.
  const accounts = new Map<string, Account>();
  const Page = z.object({ members: lenientArray(SlackUser) }).transform(({ members }) => {
    for (const user of members) accounts.set(user.id, accountOf(user, team));
    onCount?.(accounts.size);
  });
  const read = await api.pages('users.list', {}, Page);
  return read.ok ? { ok: true, value: [...accounts.values()] } : read;
}

export function accountOf(user: z.infer<typeof SlackUser>, team: string): Account {
  const { id, name: username, real_name, profile } = user;
  const name = real_name || profile.display_name || username || id;
  const displayName = profile.display_name || name;
  return { id, name, displayName, username, title: profile.title, standing: standingOf(user, team) };
}

function standingOf(user: z.infer<typeof SlackUser>, team: string): Account['standing'] {
  if (user.deleted) return 'deactivated';
  if (user.is_bot || SYSTEM.includes(user.id)) return 'app';
  if (user.is_stranger || user.team_id !== team) return 'external';
  return user.is_restricted || user.is_ultra_restricted ? 'guest' : 'member';
}

export function isPerson({ standing }: Account): boolean {
  return standing === 'member' || standing === 'guest';
}

/** A phone types a curled apostrophe, and a terminal a straight one. */
const folded = (name: string) => oneLine(name).normalize('NFKC').toLowerCase().replace(/[‘’]/g, "'");
const namesOf = ({ name, displayName, username }: Account) => [name, displayName, username].map(folded);

/** For a search, whose results a person still picks from. */
export const unaccented = (name: string) => folded(name).normalize('NFD').replace(/\p{M}/gu, '');

export function namesakesOf(person: Account, accounts: readonly Account[]): Account[] {
  return accounts.filter((one) => one !== person && isPerson(one) && folded(one.name) === folded(person.name));
}

/** The account with this ID, or else all that have this whole name. Anyone can take any name, so none outranks another. */
export function accountsNamed(accounts: readonly Account[], written: string): Account[] {
  const wanted = folded(written).replace(/^@/, '');
  const byId = accounts.filter(({ id }) => id.toLowerCase() === wanted);
  // Someone who takes an ID for a name must not be bound in place of a mistyped one.
  const mayBeName = wanted !== '' && !/^[UW][A-Z\d]*\d[A-Z\d]*$/.test(written.trim());
  return byId.length > 0 ? byId : accounts.filter((one) => mayBeName && namesOf(one).includes(wanted));
}

export function findPerson(accounts: readonly Account[], written: string): Account {
  const matches = accountsNamed(accounts, written);
  const people = matches.filter(isPerson);
  if (people.length > 1) refuse(INIT.ambiguous(oneLine(written), people));
  if (people[0]) return people[0];
  if (matches[0]) refuse(INIT.notAPerson(matches[0]));
  const part = unaccented(written).replace(/^@/, '');
  const isNear = (one: Account) => part && namesOf(one).some((name) => unaccented(name).includes(part));
  return refuse(INIT.nobody(oneLine(written), accounts.filter(isPerson).filter(isNear).slice(0, 5)));
}

/** The members of a list. "Lee, Morgan" may be meant as one person, and must not be taken for two others. */
export function membersIn(list: string, accounts: readonly Account[]): string[] {
  const joined = (names: string) => `,${itemsIn(folded(names).replaceAll('@', '')).join()},`;
  const whole = joined(list);
  const split = accounts.filter((one) =>
    namesOf(one).some((name) => itemsIn(name).length > 1 && whole.includes(joined(name))),
  );
  return split.length > 0 ? refuse(INIT.commaInName(split)) : itemsIn(list);
}

/** Each person's name in the configuration. Those who would share one all get their ID after it. */
export function keysFor(people: readonly Account[], given: ReadonlyMap<Account, string>): Map<Account, string> {
  const keys = new Map(given);
  const taken = new Set(given.values());
  const others = people.filter((person) => !given.has(person));
  const slugs = others.map(slugOf);
  for (const person of others) {
    let key = slugOf(person);
    if (slugs.indexOf(key) !== slugs.lastIndexOf(key)) key += `_${person.id.toLowerCase()}`;
    while (taken.has(key)) key += `_${person.id.toLowerCase()}`;
    taken.add(key);
    keys.set(person, key);
  }
  return new Map(people.map((person) => [person, keys.get(person) ?? person.id]));
}

function slugOf({ name, username, id }: Account): string {
  // A key holds no combining mark, and a name that is written with them is not itself without them.
  const slugs = [name, username, id]
    .map((one) => one.toLowerCase().normalize('NFC'))
    .filter((one) => !/\p{L}\p{M}/u.test(one))
    .map((one) => (one.match(/[\p{L}\p{N}]+/gu) ?? []).join('-'));
  return (slugs.find(Boolean) ?? id).slice(0, KEY_CHARS).replace(/[-\uD800-\uDBFF]+$/, '');
}
