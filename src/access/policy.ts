import type { Reader } from './audience.js';
import { OWNER, PUBLIC, TEAM, type Label } from './labels.js';

export interface Person {
  readonly name: string;
  /** The only identity. A person without one holds nothing. */
  readonly account?: string;
  /** A guest who may read team material. */
  readonly team: boolean;
}

export interface Policy {
  readonly people: readonly Person[];
  readonly owner: Person;
  /** Who holds `owner` and each configured label. */
  readonly keepers: ReadonlyMap<Label, readonly Person[]>;
  /** The label that bank and card details get. */
  readonly bankDetails: Label;
  readonly trustedApps: readonly string[];
  readonly directMessages: { readonly allow: readonly Person[] | typeof TEAM; readonly forum?: string };
  /** While it is set, the assistant works only for the owner and these people, in DMs and these channels. Left out, either is all. */
  readonly trial?: { readonly people?: readonly Person[]; readonly channels?: readonly string[] };
  /** Set while the real policy cannot be read: the last one that could. */
  readonly suspended?: Policy;
}

export function labelsHeldBy(policy: Policy, { account, standing }: Reader): Label[] {
  if (standing === 'external') return [PUBLIC];
  const isReader = (person: Person) => person.account === account;
  const onTeam = standing !== 'guest' || policy.people.some((person) => isReader(person) && person.team);
  const kept = [...policy.keepers].filter(([, keepers]) => keepers.some(isReader)).map(([label]) => label);
  return [PUBLIC, ...(onTeam ? [TEAM] : []), ...kept].toSorted();
}

export function mayUseDirect(policy: Policy, reader: Reader): boolean {
  const { allow } = policy.directMessages;
  return allow === TEAM
    ? labelsHeldBy(policy, reader).includes(TEAM)
    : allow.some(({ account }) => account === reader.account);
}

/** What keeps a request out of the trial, if anything does. A DM has no `channel`. */
export function outsideTrial(
  { trial, owner }: Policy,
  asker: string,
  channel?: string,
): 'person' | 'channel' | undefined {
  if (trial?.people && ![owner, ...trial.people].some(({ account }) => account === asker)) return 'person';
  return channel !== undefined && trial?.channels?.includes(channel) === false ? 'channel' : undefined;
}

export function isDefined(policy: Policy, label: Label): boolean {
  return label === PUBLIC || label === TEAM || label === OWNER || policy.keepers.has(label);
}

/** The policy that holds while the real one cannot be read: nobody has more than Slack itself gives them. */
export function withoutGrants(policy: Policy): Policy {
  const keepers = new Map([...policy.keepers.keys()].map((label) => [label, []]));
  return { ...policy, people: [], keepers, trustedApps: [], suspended: policy.suspended ?? policy };
}
