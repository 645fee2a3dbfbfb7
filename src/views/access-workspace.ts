// All that `access` asks of Slack, and what stands in for it when there is no token.
import type { Reader } from '../access/audience.js';
import { conversationsIn, type Label } from '../access/labels.js';
import type { Policy } from '../access/policy.js';
import type { Channel, Profile } from '../actors/channel.js';
import { ALL_MEMBERS } from '../actors/memory/all-members.js';
import { Account } from '../config/fields.js';
import { ThreadworkError } from '../errors.js';
import { ACCESS_ERRORS } from '../wording/access.js';

export interface Place {
  conversation: string;
  isDirect: boolean;
  hasAssistant: boolean;
}

/** Each account and room is read once, so that a verdict and its reasons rest on the same facts. */
export interface Workspace extends Pick<Channel, 'audience' | 'profile'> {
  /** Why Slack was not asked, if it was not. */
  unasked?: string;
  /** By a member ID or a Slack name. These two throw unless exactly one is meant. */
  findAccount(written: string): Promise<string>;
  findPlace(written: string): Promise<Place>;
}

/** Any full member who is not in the configuration, and in no private channel. */
export const SOME_MEMBER: Reader = { account: 'some-member', standing: 'member' };

/** Everyone is taken for a full member, and no room can be read. */
export function assumedWorkspace(policy: Policy, unasked: string): Workspace {
  const known = policy.people.map(({ name }) => name);
  return {
    unasked,
    profile: (account) => Promise.resolve({ ok: true, value: assumedProfile(account) }),
    audience: () => Promise.resolve({ ok: false, why: 'offline', code: 'not_asked' }),
    findAccount(written) {
      // In lower case, a long name such as "wilhelmina" would pass for an ID.
      const account = /\d/.test(written) || written === written.toUpperCase() ? Account.safeParse(written).data : '';
      if (account) return Promise.resolve(account);
      throw new ThreadworkError('not_found', ACCESS_ERRORS.notConfigured(written, known));
    },
    findPlace() {
      throw new ThreadworkError('bad_token', ACCESS_ERRORS.channelNeedsToken);
    },
  };
}

export function assumedProfile(account: string): Profile {
  return { account, standing: 'member', name: account, timeZone: 'UTC' };
}

/** The name of each conversation that these labels name and that Slack shows, by its ID. */
export async function roomNames(workspace: Workspace, labels: readonly Label[]): Promise<Record<string, string>> {
  const names: Record<string, string> = {};
  for (const conversation of new Set(conversationsIn(labels))) {
    const room = conversation === ALL_MEMBERS ? undefined : await workspace.audience(conversation);
    if (room?.ok) names[conversation] = room.value.name;
  }
  return names;
}
