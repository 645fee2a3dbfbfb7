import type { Audience, Reader } from './audience.js';
import { clearanceOf } from './clearance.js';
import type { Label } from './labels.js';
import { labelsHeldBy, type Policy } from './policy.js';

/** Why a room may read less than the requester. It follows from who is there, and from no source. */
export interface Narrowing {
  /** The labels that the requester holds and the room does not. */
  lost: Label[];
  /** The readers who lack some of those. */
  by: { reader: Reader; lacks: Label[] }[];
  /** In a private room: the apps and guests who lack labels that everyone else there holds, with just those labels. */
  byAppsAndGuestsAlone: Narrowing['by'];
}

export function narrowingOf(policy: Policy, requester: Reader, room: Audience): Narrowing {
  const held = labelsHeldBy(policy, requester);
  const lostIn = (audience: Audience) => {
    const clearance = clearanceOf(policy, requester, audience);
    return held.filter((label) => !clearance.includes(label));
  };
  const lost = lostIn(room);
  const by = room.readers
    .map((reader) => ({ reader, lacks: lostIn({ ...room, open: false, shared: false, readers: [reader] }) }))
    .filter(({ lacks }) => lacks.length > 0);
  const isAppOrGuest = ({ standing }: Reader) => standing === 'app' || standing === 'guest';
  const withoutThem = lostIn({ ...room, readers: room.readers.filter((reader) => !isAppOrGuest(reader)) });
  const alone = by
    .map(({ reader, lacks }) => ({ reader, lacks: lacks.filter((label) => !withoutThem.includes(label)) }))
    .filter(({ lacks }) => lacks.length > 0);
  return { lost, by, byAppsAndGuestsAlone: room.open ? [] : alone };
}
