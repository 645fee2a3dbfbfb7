import { z } from 'zod';
import type { Read, Room } from '../actors/channel.js';
import type { SlackApi } from './api.js';
import type { Directory } from './directory.js';
import type { Identity } from './identity.js';
import { isDirect } from './messages.js';

const flag = z.boolean().nullish();
const pending = z.array(z.unknown()).nullish();

const Info = z.object({
  channel: z.object({
    name: z.string().nullish(),
    user: z.string().nullish(),
    is_im: flag,
    is_mpim: flag,
    is_private: flag,
    is_shared: flag,
    is_org_shared: flag,
    is_ext_shared: flag,
    is_pending_ext_shared: flag,
    pending_shared: pending,
    pending_connected_team_ids: pending,
  }),
});
type Conversation = z.infer<typeof Info>['channel'];

const Members = z.object({ members: z.array(z.string()) });

/** Reads who can read a conversation now: its flags, and every page of its members. */
export async function readRoom(
  api: SlackApi,
  directory: Directory,
  self: Identity,
  conversation: string,
): Promise<Read<Room>> {
  const [info, pages] = await Promise.all([
    api.call('conversations.info', { channel: conversation }, Info),
    isDirect(conversation) ? undefined : api.pages('conversations.members', { channel: conversation }, Members),
  ]);
  if (!info.ok) return info;
  if (pages && !pages.ok) return pages;
  const { channel } = info.value;
  const accounts = pages?.value.flatMap((page) => page.members) ?? (channel.user ? [channel.user] : []);
  // Even the assistant is a member, so an empty list is a fault and not an empty room.
  if (accounts.length === 0) return { ok: false, why: 'failing', code: 'no_members' };

  const profiles = await directory.profiles([...new Set(accounts)].filter((account) => account !== self.user));
  if (!profiles.ok) return profiles;
  const readers = profiles.value.map(({ account, standing }) => ({ account, standing }));
  const open = channel.is_private === false && !channel.is_im && !channel.is_mpim;
  return {
    ok: true,
    value: { name: nameOf(channel), audience: { conversation, open, shared: isShared(channel), readers } },
  };
}

function isShared(channel: Conversation): boolean {
  const outside = [
    channel.is_ext_shared,
    channel.is_pending_ext_shared,
    channel.pending_shared?.length,
    channel.pending_connected_team_ids?.length,
  ];
  if (outside.some(Boolean)) return true;
  if (channel.is_im) return false;
  // Every flag is optional. A room that does not say whether it is private is given the narrowest clearance.
  const isUnknown = !channel.is_mpim && typeof channel.is_private !== 'boolean';
  return isUnknown || Boolean(channel.is_shared) || Boolean(channel.is_org_shared);
}

function nameOf({ is_im, is_mpim, name }: Conversation): string {
  if (is_im) return 'a direct message';
  return is_mpim || !name ? 'a group conversation' : `#${name}`;
}
