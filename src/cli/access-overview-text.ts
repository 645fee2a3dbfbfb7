import { ALL_MEMBERS } from '../actors/memory/all-members.js';
import type { Holders, Overview, PersonRow } from '../views/access-overview.js';
import { ACCESS, firstFew, STANDING } from '../wording/access.js';
import { cellsOf, describeAssumptions, roomName, type Rooms } from './access-text.js';
import { columns } from './looking.js';

export function describeOverview(view: Overview): string[] {
  const { people, labels, material, rooms, trial, directMessages, trustedApps } = view;
  const labelRows = labels.map(({ label, holders, unbound }) => [
    label,
    whoOf(holders, rooms) + (unbound.length > 0 ? `; with ${ACCESS.unbound}, so not: ${unbound.join(', ')}` : ''),
  ]);
  const materialRows = material.map((one) => [...cellsOf(one, rooms), whoOf(one.holders, rooms, 'the team')]);
  const channels = trial?.channels === 'any' ? undefined : trial?.channels.map((id) => roomName(id, rooms));
  return [
    ...describeAssumptions(view.unasked),
    ...columns([
      ['PERSON', 'ACCOUNT', 'MAY DM', ...(trial ? ['IN TRIAL'] : []), 'HOLDS'],
      ...people.map((one) => personCells(one, Boolean(trial))),
    ]),
    ACCESS.everyoneElse,
    '',
    ...columns([['LABEL', 'HELD BY'], ...labelRows]),
    ACCESS.bankDetails(view.bankDetails),
    '',
    ...(material.length > 0
      ? columns([['WHAT', 'NEEDS', '', 'WHO MAY READ IT'], ...materialRows])
      : [ACCESS.nothingConfigured]),
    ACCESS.inRooms,
    '',
    ...(trustedApps.length > 0 ? [ACCESS.trustedApps(trustedApps)] : []),
    ACCESS.directMessages(directMessages === 'team' ? 'the team' : directMessages.join(', ') || 'nobody'),
    trial ? ACCESS.trial([trial.people].flat().join(', '), ACCESS.trialPlaces(channels)) : ACCESS.noTrial,
  ];
}

function personCells({ name, account, slack, labels, mayUseDirect, inTrial }: PersonRow, isTrial: boolean): string[] {
  const standing = slack?.deactivated ? 'deactivated' : slack && STANDING[slack.standing];
  const yesOrNo = (is?: boolean) => (is === undefined ? '' : is ? 'yes' : 'no');
  return [
    name,
    `${account ?? ACCESS.unbound}${slack ? ` (${slack.name}, ${standing})` : ''}`,
    yesOrNo(mayUseDirect),
    ...(isTrial ? [yesOrNo(inTrial)] : []),
    labels.join(', ') + (account === undefined ? ', if a full member' : ''),
  ];
}

function whoOf({ who, within }: Holders, rooms: Rooms, team = ACCESS.team): string {
  if (who.length === 0) return 'nobody';
  const people = who === 'team' ? team : firstFew([who].flat());
  const circles = within.map((id) =>
    id === ALL_MEMBERS ? ACCESS.allMembers : `whoever can read ${roomName(id, rooms)}`,
  );
  return (who === 'anyone' && circles.length > 0 ? circles : [people, ...circles]).join(', and of those only ');
}
