// Who may change what. It follows from the change and the accounts alone, and from nothing that a model says.

/** Whose task it is, and whose it would be. A new task was nobody's, and so is a change that is not to a task. */
export interface Stake {
  assignees: readonly string[];
  /** Set if the change names the assignees. */
  becomes?: readonly string[];
  isNew?: boolean;
}

/** Their own task, left with the people who have it, or a new one for them alone. */
export function isOwnChange(requester: string, { assignees, becomes, isNew }: Stake): boolean {
  if (isNew) return becomes?.length === 1 && becomes[0] === requester;
  return becomes === undefined && assignees.includes(requester);
}

/** The others whom it affects, with those who would gain the task first. */
export function affectedBy(requester: string, { assignees, becomes = assignees }: Stake): string[] {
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
}

/** Why a press does not count, if it does not. A requester may always take their own proposal back. */
export function barToDeciding(
  { kind, requester, deciders }: Review,
  { by, approves }: { by: string; approves: boolean },
  owner: string | undefined,
): 'own_proposal' | 'bystander' | undefined {
  if (by === owner) return undefined;
  if (by === requester) return approves && kind === 'review' ? 'own_proposal' : undefined;
  return deciders.includes(by) ? undefined : 'bystander';
}
