import type { Channel, Read, Room } from '../channel.js';

/** The same channel, which asks its service nothing about a conversation that `known` can speak for. */
export function withRooms(channel: Channel, known: (conversation: string) => Read<Room> | undefined): Channel {
  const audience = (conversation: string): Promise<Read<Room>> => {
    const read = known(conversation);
    return read ? Promise.resolve(read) : channel.audience(conversation);
  };
  const bound = new WeakMap<object, unknown>();
  // A program's own channel may be an instance of a class, whose methods a spread would lose.
  return new Proxy(
    { ...channel, audience },
    {
      get(_, name): unknown {
        if (name === 'audience') return audience;
        const member: unknown = Reflect.get(channel, name);
        if (typeof member !== 'function') return member;
        if (!bound.has(member)) bound.set(member, member.bind(channel));
        return bound.get(member);
      },
    },
  );
}
