/** A label names who may read. Text carries several, and a reader needs them all. */
export type Label = string;

/** The labels that a turn may read: those held by its requester and by every reader. Sorted. */
export type Clearance = readonly Label[];

export const PUBLIC = 'public';
export const TEAM = 'team';
export const OWNER = 'owner';
export const BUILT_IN_LABELS: readonly Label[] = [PUBLIC, TEAM, OWNER];

/**
 * In a clearance, this takes away: bank and card details may not be read, though their label is held. No text carries
 * it. Leaving their label out instead would hide all else that has it, which by default is all of the owner's.
 */
export const NO_BANK_DETAILS = 'without:bank_details';

const CONVERSATION = 'conversation:';

/** The label of what is said in a conversation. No configured label can hold a colon. */
export function conversationLabel(conversation: string): Label {
  return CONVERSATION + conversation;
}

export function conversationsIn(labels: readonly Label[]): string[] {
  return labels.filter((label) => label.startsWith(CONVERSATION)).map((label) => label.slice(CONVERSATION.length));
}

export function union(...sets: (readonly Label[])[]): Label[] {
  const all = new Set<Label>();
  for (const set of sets) for (const label of set) all.add(label);
  return [...all].toSorted();
}

export function permits(clearance: Clearance, labels: readonly Label[]): boolean {
  return labels.every((label) => clearance.includes(label));
}

export function barsBankDetails(clearance: Clearance): boolean {
  return clearance.includes(NO_BANK_DETAILS);
}

/** What both may read. */
export function narrower(a: Clearance, b: Clearance): Clearance {
  return union(a, b).filter((label) => label === NO_BANK_DETAILS || (a.includes(label) && b.includes(label)));
}

export function sameLabels(a: readonly Label[], b: readonly Label[]): boolean {
  return permits(a, b) && permits(b, a);
}
