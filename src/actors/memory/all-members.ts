// What is remembered in a public channel may be told wherever everyone is a full member. `team` is too wide for that,
// since it has guests and apps who cannot open the channel, and the channel's own label would cost every turn a read
// of every such channel. So one conversation stands for them all: a public one that nobody has joined.
import type { Channel, Room } from '../channel.js';
import { withRooms } from '../scope/with-rooms.js';

export const ALL_MEMBERS = 'all-members';

const ROOM: Room = {
  name: ALL_MEMBERS,
  audience: { conversation: ALL_MEMBERS, open: true, shared: false, readers: [] },
};

/** The same channel, which also knows that conversation, and asks no service about it. */
export function withAllMembers(channel: Channel): Channel {
  return withRooms(channel, (conversation) => (conversation === ALL_MEMBERS ? { ok: true, value: ROOM } : undefined));
}
