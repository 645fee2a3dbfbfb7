// Why a label is not in a clearance. No rule is repeated here: `clearanceOf` is asked again, with one cause at a time.
import type { Audience, Reader } from '../access/audience.js';
import { clearanceOf } from '../access/clearance.js';
import { conversationsIn, type Label } from '../access/labels.js';
import { isDefined, type Policy } from '../access/policy.js';
import { unboundKeepers } from './access-overview.js';
import { SOME_MEMBER } from './access-workspace.js';

export type Reason = { label: Label } & (
  | { cause: 'undefined_label' | 'no_holder' | 'shared' | 'public_channel' }
  /** The conversation that the label stands for. */
  | { cause: 'unreadable'; code: string }
  | { cause: 'lacking'; accounts: string[] }
  | { cause: 'unbound'; people: string[] }
  /** The room can read the label, and a tool's arguments may not carry it. */
  | { cause: 'uncarried' }
);

export interface Situation {
  policy: Policy;
  requester: Reader;
  room: Audience;
  elsewhere: readonly Audience[];
  /** Slack's code for each conversation that could not be read. */
  failures: ReadonlyMap<string, string>;
}

/** Empty exactly if the label can be read. */
export function reasonsAgainst(label: Label, { policy, requester, room, elsewhere, failures }: Situation): Reason[] {
  const empty: Audience = { ...room, open: false, shared: false, readers: [] };
  const reads = (asker: Reader, changes: Partial<Audience> = {}) =>
    clearanceOf(policy, asker, { ...empty, ...changes }, elsewhere).includes(label);
  if (reads(requester, room)) return [];

  const [conversation] = conversationsIn([label]);
  if (conversation === undefined && !isDefined(policy, label)) return [{ label, cause: 'undefined_label' }];
  const code = conversation && failures.get(conversation);
  if (code) return [{ label, cause: 'unreadable', code }];

  const people = unboundKeepers(policy, label);
  const unbound: Reason[] = people.length > 0 ? [{ label, cause: 'unbound', people }] : [];
  const holder = [
    SOME_MEMBER,
    ...policy.people.flatMap(({ account }) => (account === undefined ? [] : { ...SOME_MEMBER, account })),
    ...elsewhere.flatMap(({ readers }) => readers),
  ].find((candidate) => reads(candidate));
  if (!holder) return [{ label, cause: 'no_holder' }, ...unbound];

  // Whoever leaves such a room, it stays as it is, so its members are not worth naming.
  if (!reads(holder, { shared: room.shared })) return [{ label, cause: 'shared' }];
  if (!reads(holder, { open: room.open })) return [{ label, cause: 'public_channel' }];
  const lacking = room.readers.filter((reader) => !reads(holder, { readers: [reader] }));
  const accounts = new Set([...(reads(requester) ? [] : [requester]), ...lacking].map(({ account }) => account));
  return [{ label, cause: 'lacking', accounts: [...accounts] }, ...unbound];
}
