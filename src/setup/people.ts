import { BUILT_IN_LABELS, OWNER, TEAM } from '../access/labels.js';
import { Name } from '../config/fields.js';
import { describeAccount, INIT } from '../wording/init.js';
import { fromFlag, refuse, type Dialogue, type Questions } from './dialogue.js';
import { itemsIn, pairIn, type InitFlags } from './flags.js';
import { findPerson, isPerson, keysFor, membersIn, namesakesOf, type Account } from './members.js';

export interface Team {
  owner: Account;
  /** Everyone who is named anywhere, the owner first, each with their name in the configuration. */
  people: ReadonlyMap<Account, string>;
  labels: ReadonlyMap<string, readonly Account[]>;
  /** Guests who may read team material. */
  teamGuests: readonly Account[];
  directMessages: readonly Account[] | typeof TEAM;
}

type PeopleFlags = Pick<InitFlags, 'owner' | 'person' | 'label' | 'teamGuest' | 'dm'>;

/** Binds people to accounts and shows the result. If it is turned down, all is asked again, whatever the flags said. */
export async function chooseTeam(flags: PeopleFlags, accounts: readonly Account[], dialogue: Dialogue): Promise<Team> {
  const { ask } = dialogue;
  if (!accounts.some(isPerson)) refuse(INIT.noMembers);
  const team = await completed(await flagged(flags, accounts), accounts, dialogue);
  dialogue.say(INIT.team(team));
  for (const person of team.people.keys()) {
    const others = namesakesOf(person, accounts);
    if (others.length > 0) dialogue.warn(INIT.namesakes(person, others));
  }
  return !ask || (await ask.confirm(INIT.confirmTeam, true)) ? team : chooseTeam({}, accounts, dialogue);
}

type Given = Partial<Omit<Team, 'people'>> & { people?: Account[]; keys: Map<Account, string> };

async function flagged(flags: PeopleFlags, accounts: readonly Account[]): Promise<Given> {
  const keys = new Map<Account, string>();
  const byKey = (key: string) => [...keys].find(([, one]) => one === key.toLowerCase())?.[0];
  // Whoever calls themselves Owner or Team in Slack is not who that word means.
  const find = (written: string) =>
    byKey(written) ??
    (BUILT_IN_LABELS.includes(written.trim().toLowerCase())
      ? refuse(INIT.notAName(written.trim()))
      : findPerson(accounts, written));
  const bind = (written: string) => {
    const [name, member = ''] = pairIn(written) ?? [];
    if (name === undefined) return find(written);
    const [key, account] = [oneWord(name), findPerson(accounts, member)];
    if ((byKey(key) ?? account) !== account || (keys.get(account) ?? key) !== key) refuse(INIT.boundTwice(key));
    keys.set(account, key);
    return account;
  };
  const read = <V, T>(flag: string, value: V | undefined, parse: (value: V) => T) =>
    value === undefined ? undefined : fromFlag(flag, () => parse(value));

  // Names are given before any is used, so that the order of the flags does not matter.
  const naming = (written: string) => written.includes('=');
  await read('--person', flags.person, (all) => all.filter(naming).map(bind));
  const owner = await read('--owner', flags.owner, bind);
  const holder = (written: string) => (written.toLowerCase() === OWNER && owner ? owner : find(written));
  return {
    keys,
    owner,
    people: await read('--person', flags.person, (all) => all.map(bind)),
    labels: await read('--label', flags.label, (all) => {
      const labels = new Map<string, Account[]>();
      for (const written of all) {
        const [name = '', holders = ''] = pairIn(written) ?? [];
        if (itemsIn(holders).length === 0) refuse(INIT.labelShape);
        labels.set(newLabel(name, labels), [...new Set(membersIn(holders, accounts).map(holder))]);
      }
      return labels;
    }),
    teamGuests: await read('--team-guest', flags.teamGuest, (all) =>
      all.map(find).map((one) => (one.standing === 'guest' ? one : refuse(INIT.notAGuest(one)))),
    ),
    directMessages: await read('--dm', flags.dm, (written) => {
      const items = membersIn(written, accounts).filter((item) => item.toLowerCase() !== OWNER);
      return items.some((item) => item.toLowerCase() === TEAM) ? onlyTeam(items) : items.map(find);
    }),
  };
}

async function completed(given: Given, accounts: readonly Account[], dialogue: Dialogue): Promise<Team> {
  const { ask } = dialogue;
  const everyone = accounts.filter(isPerson).toSorted((a, b) => a.name.localeCompare(b.name, 'en'));
  const owner = given.owner ?? (await ask?.search(INIT.owner, choicesOf(everyone)));
  if (!owner) return refuse(INIT.missingFlags(['owner']));
  const others = everyone.filter((one) => one !== owner);
  const several = async (message: string, from: readonly Account[]) =>
    ask && from.length > 0 ? ask.searchSeveral(message, choicesOf(from)) : [];

  const people = given.people ?? (await several(INIT.people, others));
  if (ask && !given.labels) dialogue.say(INIT.aboutLabels);
  const labels =
    given.labels ??
    (ask ? await askLabels(ask, [...new Set([owner, ...people, ...others])]) : new Map<string, Account[]>());
  let allowed = given.directMessages;
  if (allowed === undefined) {
    const who = (await ask?.choose<'owner' | 'some' | 'team'>(INIT.directMessages, INIT.directChoices)) ?? 'owner';
    allowed = who === 'team' ? TEAM : who === 'some' ? await several(INIT.directPeople, others) : [];
  }
  const directMessages = allowed === TEAM ? TEAM : [...new Set([owner, ...allowed])];
  const lists: (readonly Account[])[] = [people, ...labels.values(), allowed === TEAM ? [] : allowed];
  const named = [...new Set([owner, ...lists.flat(), ...(given.teamGuests ?? [])])];
  const teamGuests: Account[] = [...(given.teamGuests ?? [])];
  if (ask && !given.teamGuests) {
    for (const guest of named.filter(({ standing }) => standing === 'guest'))
      if (await ask.confirm(INIT.teamGuest(guest), false)) teamGuests.push(guest);
  }
  return { owner, people: keysFor(named, given.keys), labels, teamGuests, directMessages };
}

async function askLabels(ask: Questions, everyone: readonly Account[]): Promise<Map<string, readonly Account[]>> {
  const labels = new Map<string, readonly Account[]>();
  for (;;) {
    const label = await ask.text(INIT.label(labels.size), (typed) => typed && newLabel(typed, labels), INIT.skip);
    if (!label) return labels;
    labels.set(label, await ask.searchSeveral(INIT.holders(label), choicesOf(everyone), { required: true }));
  }
}

function choicesOf(people: readonly Account[]) {
  return people.map((value) => ({ value, label: describeAccount(value), hint: value.title || undefined }));
}

function oneWord(typed: string): string {
  const name = Name.safeParse(typed.normalize('NFC')).data;
  // An object cannot hold that key as its own.
  return name === undefined || name === '__proto__' ? refuse(INIT.notOneWord) : name;
}

function newLabel(typed: string, labels: ReadonlyMap<string, unknown>): string {
  const label = oneWord(typed);
  if (BUILT_IN_LABELS.includes(label)) refuse(INIT.builtInLabel(label));
  return labels.has(label) ? refuse(INIT.labelTwice(label)) : label;
}

function onlyTeam(items: readonly string[]): typeof TEAM {
  return items.length === 1 ? TEAM : refuse(INIT.teamAlone);
}
