import { PUBLIC, TEAM } from '../../access/labels.js';
import { labelsHeldBy, type Person, type Policy } from '../../access/policy.js';
import type { Profile } from '../../actors/channel.js';
import { ACCOUNTS as SAY, DOING } from '../../wording/doctor-slack.js';
import { failed, ok, warning, type Check, type Finding } from '../check.js';
import { slackFor } from './link.js';

export const accounts: Check = {
  id: 'slack.accounts',
  title: 'People',
  async *run(visit) {
    const { policy } = visit.need('config');
    const { people, owner, trustedApps } = policy;
    for (const { name } of people.filter(({ account }) => account === undefined))
      yield (name === owner.name ? failed : warning)(SAY.unbound(name));

    const { directory, must } = slackFor(visit);
    const wanted = [...people.flatMap(({ account }) => account ?? []), ...trustedApps];
    const read = await must(DOING.lookUp, directory.profiles(wanted));
    const profiles = new Map(read.map((profile) => [profile.account, profile]));
    visit.known.profiles = profiles;

    const sound: string[] = [];
    for (const person of people) {
      const profile = profiles.get(person.account ?? '');
      if (!profile) continue;
      const problem = problemOf(policy, person, profile);
      if (problem) yield problem;
      else sound.push(SAY.binding(person.name, profile.name));
      if (person.name === owner.name && problem?.status !== 'failed') visit.known.owner = profile.account;
    }
    for (const account of trustedApps)
      if (profiles.get(account)?.standing !== 'app') yield warning(SAY.notAnApp(account));
    if (sound.length > 0) yield ok(SAY.bound(sound));
  },
};

function problemOf(policy: Policy, { name, team }: Person, profile: Profile): Finding | undefined {
  const { account, standing, deactivated } = profile;
  if (standing === 'external') return failed(SAY.unknown(name, account));
  if (standing === 'app') return failed(SAY.isApp(name, profile.name));
  if (deactivated) return (name === policy.owner.name ? failed : warning)(SAY.deactivated(name, profile.name));
  if (standing !== 'guest') return undefined;
  const kept = labelsHeldBy(policy, profile).filter((label) => label !== PUBLIC && label !== TEAM);
  if (kept.length > 0) return warning(SAY.guestKeeps(name, kept));
  return team ? undefined : warning(SAY.guest(name));
}
