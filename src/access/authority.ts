// Who may change what. It follows from the change and the accounts alone, and from nothing that a model says.

/** Whose task it is, and whose it would be. A new task was nobody's, and so is a change that is not to a task. */
export interface Stake {
  assignees: readonly string[];
  /** Set if the change names the assignees. */
  becomes?: readonly string[];
  isNew?: boolean;
  /** It changes something of an existing task other than who has it. */
  altersTask?: boolean;
}

/** Their own task, left with the people who have it, or a new one for them alone. */
export function isOwnChange(requester: string, { assignees, becomes, isNew }: Stake): boolean {
  if (isNew) return becomes?.length === 1 && becomes[0] === requester;
  return becomes === undefined && assignees.includes(requester);
}

/** The others who may each approve all of it, with those who would gain the task first. With none, the owner decides. */
export function affectedBy(requester: string, stake: Stake): string[] {
  const { assignees, altersTask } = stake;
  const others = partiesTo(requester, stake);
  if (!altersTask || assignees.length === 0 || assignees.includes(requester)) return others;
  // A newcomer can agree to take a task on, but not to a change in what is still someone else's.
  return others.filter((account) => assignees.includes(account));
}

function partiesTo(requester: string, { assignees, becomes = assignees }: Stake): string[] {
  const gaining = becomes.filter((account) => !assignees.includes(account));
  const losing = assignees.filter((account) => !becomes.includes(account));
  const moved = [...gaining, ...losing].filter((account) => account !== requester);
  // Someone who shares a task cannot agree, for a colleague, that the colleague takes it on or gives it up.
  return moved.length > 0 ? moved : assignees.filter((account) => account !== requester);
}

export interface Review {
  kind: 'review' | 'confirmation';
  requester: string;
  deciders: readonly string[];
  /** Those who have any of its tasks. */
  assignees: readonly string[];
}

/** Why a press does not count, if it does not. Its requester, and anyone whose task it is, may always reject. */
export function barToDeciding(
  { kind, requester, deciders, assignees }: Review,
  { by, approves }: { by: string; approves: boolean },
  owner: string | undefined,
): 'own_proposal' | 'reject_only' | 'bystander' | undefined {
  if (by === owner) return undefined;
  if (by === requester) return approves && kind === 'review' ? 'own_proposal' : undefined;
  if (deciders.includes(by)) return undefined;
  if (!assignees.includes(by)) return 'bystander';
  return approves ? 'reject_only' : undefined;
}
