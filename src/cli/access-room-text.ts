import { conversationLabel, conversationsIn } from '../access/labels.js';
import { ALL_MEMBERS } from '../actors/memory/all-members.js';
import type { Reason } from '../views/access-reasons.js';
import type { RoomView, Someone } from '../views/access-room.js';
import { ACCESS_REASONS, ACCESS_ROOM as ROOM, firstFew, STANDING } from '../wording/access.js';
import { cellsOf, describeAssumptions, indented, labelName } from './access-text.js';
import { columns } from './looking.js';

const READERS_NAMED = 12;

export function describeRoom(view: RoomView): string[] {
  const { asker, room, trial, material, rooms, narrowedBy } = view;
  const rows = columns(material.map((one) => cellsOf(one, rooms)));
  const listed = (readable: boolean) => {
    const lines = material.flatMap((one, index) => {
      const reasons = one.reasons.map((reason) => `- ${sentenceOf(reason, view)}`);
      return one.readable === readable ? [`  ${rows[index]}`, ...indented(reasons, '    ')] : [];
    });
    return lines.length > 0 ? lines : [`  ${ROOM.nothing}`];
  };
  const isAnswered = (trial ?? 'admitted') === 'admitted' && (!room.isDirect || asker?.mayUseDirect);
  const narrowers = narrowedBy.map(({ account, lacks }) => ROOM.narrowed(nameIn(view, account), lacks));
  return [
    ...describeAssumptions(view.unasked),
    ...indented([ROOM.title(asker && nameOf(asker), room.name)], ''),
    ...columns(factsOf(view)).map((line) => `  ${line}`),
    ...indented(cautionsOf(view)),
    '',
    isAnswered ? ROOM.can : ROOM.could,
    ...listed(true),
    '',
    ROOM.cannot,
    ...listed(false),
    ...(narrowers.length > 0 ? ['', ...indented(narrowers, ''), ROOM.widen] : []),
  ];
}

function factsOf({ asker, room, trial, clearance, rooms }: RoomView): string[][] {
  const others = clearance.filter((label) => label !== conversationLabel(room.conversation));
  const people = room.readers.filter(({ standing }) => standing !== 'app');
  const admitted = people.filter(({ inTrial }) => inTrial).map(nameOf);
  const isPartial = !asker && trial === 'admitted' && admitted.length < people.length;
  // Those who narrow a room must not be the ones that a long list leaves out.
  const readers = room.readers.toSorted((a, b) => Number(a.standing === 'member') - Number(b.standing === 'member'));
  return [
    ['Account', asker?.isUnbound === false ? asker.account : ''],
    ['Holds', asker?.labels.join(', ') ?? ''],
    ['Their DMs', asker ? ROOM.direct[asker.mayUseDirect ? 'yes' : 'no'] : ''],
    ['Trial', isPartial ? ROOM.trialOnly(admitted) : trial ? ROOM.trial[trial] : ''],
    ['Channel', room.isDirect ? '' : room.shared ? ROOM.shared : room.open ? ROOM.open : ROOM.closed],
    ['Readers', room.isDirect ? '' : firstFew(readers.map(nameOf), READERS_NAMED)],
    ['Clearance', [...others.map((label) => labelName(label, rooms)), `and ${ROOM.here}`].join(', ')],
  ].filter(([, value]) => value);
}

function cautionsOf({ asker, room }: RoomView): string[] {
  return [
    room.hasAssistant ? [] : ROOM.notInvited,
    asker?.isUnbound ? ROOM.unbound(asker.name) : asker?.isInRoom === false ? ROOM.notInRoom(asker.name) : [],
    asker?.standing === 'app' ? ROOM.app : [],
    asker?.deactivated ? ROOM.deactivated : [],
  ].flat();
}

function sentenceOf(reason: Reason, view: RoomView): string {
  const label = labelName(reason.label, view.rooms);
  const [conversation] = conversationsIn([reason.label]);
  switch (reason.cause) {
    case 'unreadable':
      return ACCESS_REASONS.unreadable(label, reason.code);
    case 'unbound':
      return ACCESS_REASONS.unbound(label, reason.people);
    case 'lacking': {
      const who = reason.accounts.map((account) => nameIn(view, account));
      if (conversation === ALL_MEMBERS) return ACCESS_REASONS.notMembers(who);
      return ACCESS_REASONS[conversation === undefined ? 'lacking' : 'absent'](label, who);
    }
    default:
      return ACCESS_REASONS[reason.cause](conversation === undefined ? label : `what belongs to ${label}`);
  }
}

function nameIn({ asker, room }: RoomView, account: string): string {
  const known = [asker, ...room.readers].find((one) => one?.account === account);
  return known ? nameOf(known) : account;
}

/** With what sets them apart from an ordinary member. */
function nameOf({ name, person, standing, trusted, deactivated }: Someone): string {
  const marks = [
    person !== name && person,
    standing !== 'member' && `${trusted ? 'trusted ' : ''}${STANDING[standing]}`,
    deactivated && 'deactivated',
  ].filter(Boolean);
  return marks.length > 0 ? `${name} (${marks.join(', ')})` : name;
}
