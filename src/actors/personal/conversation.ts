// All that the owner says to their own agent is one conversation, with a thread for each channel. The team's channel
// knows no such conversation, so no clearance of the team's can hold its label.
import type { Policy } from '../../access/policy.js';
import { ROUTES, type Route } from '../../persistence/personal-records.js';
import type { Destination, Thread } from '../../persistence/records.js';
import { PERSONAL } from '../../wording/personal.js';
import type { Channel, Unreadable } from '../channel.js';
import { withRooms } from '../scope/with-rooms.js';
import type { Host } from './line.js';

const PREFIX = 'personal:';
const GONE: Unreadable = { ok: false, why: 'gone', code: 'personal' };

/** It is named for the owner's account, so a later owner reads none of it. */
export function conversationOf({ owner }: { owner: { account?: string } }): string {
  return PREFIX + (owner.account ?? '');
}

export function isPersonal(conversation: string): boolean {
  return conversation.startsWith(PREFIX);
}

export function threadOn(policy: Policy, route: Route, name?: string): Thread {
  return { conversation: conversationOf(policy), thread: name === undefined ? route : `${route}:${name}` };
}

/** Nothing, for a place that is the team's. */
export function routeOf(destination: Destination): Route | undefined {
  if (!('thread' in destination) || !isPersonal(destination.conversation)) return undefined;
  return ROUTES.find((route) => route === destination.thread.split(':')[0]);
}

export function isCarrier(route: Route): boolean {
  return route === 'sms' || route === 'phone';
}

export function withoutPersonal(team: Channel): Channel {
  return withRooms(team, (conversation) => (isPersonal(conversation) ? GONE : undefined));
}

/** The owner reads here what their account in the team may read, and nothing once that is deactivated. */
export function basisOf(route: Route, team: Channel, policy: () => Policy): Host['basis'] {
  return {
    async audience(conversation) {
      const { account } = policy().owner;
      if (account === undefined || conversation !== conversationOf(policy())) return team.audience(conversation);
      const owner = await team.profile(account);
      if (!owner.ok) return owner;
      if (owner.value.deactivated) return GONE;
      const readers = [{ account, standing: owner.value.standing }];
      const audience = { conversation, open: false, shared: false, readers, carrier: isCarrier(route) };
      return { ok: true, value: { name: PERSONAL.room, audience } };
    },
    profile: (account) => team.profile(account),
    history: () => Promise.resolve({ ok: true, value: [] }),
    plain: (text) => Promise.resolve(text),
  };
}
