import type { Reader } from '../access/audience.js';
import { conversationLabel, conversationsIn, permits, PUBLIC, TEAM, type Label } from '../access/labels.js';
import { labelsHeldBy, mayUseDirect, outsideTrial, type Person, type Policy } from '../access/policy.js';
import { ThreadworkError } from '../errors.js';
import { ACCESS_ERRORS } from '../wording/access.js';
import type { Material } from './access-material.js';
import { roomNames, SOME_MEMBER, type Workspace } from './access-workspace.js';

export interface PersonRow {
  name: string;
  account?: string;
  /** Absent for someone who is not bound, and if Slack was not asked. */
  slack?: { name: string; standing: Reader['standing']; deactivated: boolean };
  labels: Label[];
  mayUseDirect: boolean;
  inTrial?: boolean;
}

/** Who holds all of some labels. They must also be able to read each of `within`. */
export interface Holders {
  who: 'anyone' | 'team' | string[];
  within: string[];
}

export interface Overview {
  unasked?: string;
  people: PersonRow[];
  labels: { label: Label; holders: Holders; unbound: string[] }[];
  bankDetails: Label;
  trustedApps: readonly string[];
  directMessages: 'team' | string[];
  trial?: { people: 'anyone' | string[]; channels: 'any' | readonly string[] };
  material: (Material & { holders: Holders })[];
  rooms: Record<string, string>;
}

const namesOf = (people: readonly Person[]) => [...new Set(people.map(({ name }) => name))];

/** Who holds what, each on their own. A room can only read less. */
export async function viewOverview(policy: Policy, material: Material[], workspace: Workspace): Promise<Overview> {
  const people: PersonRow[] = [];
  for (const person of policy.people) people.push(await rowOf(person, policy, workspace));

  const holdersOf = (labels: readonly Label[]): Holders => {
    const needed = labels.filter((label) => conversationsIn([label]).length === 0);
    const within = conversationsIn(labels);
    if (permits([PUBLIC], needed)) return { who: 'anyone', within };
    if (permits(labelsHeldBy(policy, SOME_MEMBER), needed)) return { who: 'team', within };
    return { who: people.filter((row) => permits(row.labels, needed)).map(({ name }) => name), within };
  };
  const { trial, owner, keepers, directMessages, bankDetails, trustedApps } = policy;
  const named = [...material.flatMap(({ labels }) => labels), ...(trial?.channels ?? []).map(conversationLabel)];
  return {
    unasked: workspace.unasked,
    people,
    labels: [PUBLIC, TEAM, ...keepers.keys()].map((label) => ({
      label,
      holders: holdersOf([label]),
      unbound: unboundKeepers(policy, label),
    })),
    bankDetails,
    trustedApps,
    directMessages: directMessages.allow === TEAM ? TEAM : namesOf(directMessages.allow),
    trial: trial && {
      people: trial.people ? namesOf([owner, ...trial.people]) : 'anyone',
      channels: trial.channels ?? 'any',
    },
    material: material.map((one) => ({ ...one, holders: holdersOf(one.labels) })),
    rooms: await roomNames(workspace, named),
  };
}

/** Those who are listed for a label, and yet do not hold it. */
export function unboundKeepers(policy: Policy, label: Label): string[] {
  return namesOf(policy.keepers.get(label)?.filter(({ account }) => account === undefined) ?? []);
}

async function rowOf({ name, account }: Person, policy: Policy, workspace: Workspace): Promise<PersonRow> {
  const read = account === undefined ? undefined : await workspace.profile(account);
  if (read && !read.ok) throw new ThreadworkError('unavailable', ACCESS_ERRORS.unreadable(read.code));
  const profile = read?.value;
  const reader = profile ?? SOME_MEMBER;
  return {
    name,
    account,
    slack:
      profile && !workspace.unasked
        ? { name: profile.name, standing: profile.standing, deactivated: profile.deactivated ?? false }
        : undefined,
    labels: labelsHeldBy(policy, reader),
    mayUseDirect: mayUseDirect(policy, reader),
    inTrial: policy.trial && outsideTrial(policy, reader.account) === undefined,
  };
}
