/** A label names who may read. Text carries several, and a reader needs them all. */
export type Label = string;

/** The labels that a turn may read: those held by its requester and by every reader. Sorted. */
export type Clearance = readonly Label[];

export const PUBLIC = 'public';
export const TEAM = 'team';
export const OWNER = 'owner';
export const BUILT_IN_LABELS: readonly Label[] = [PUBLIC, TEAM, OWNER];

const CONVERSATION = 'conversation:';

/** The label of what is said in a conversation. No configured label can hold a colon. */
export function conversationLabel(conversation: string): Label {
  return CONVERSATION + conversation;
}

export function conversationsIn(labels: readonly Label[]): string[] {
  return labels.filter((label) => label.startsWith(CONVERSATION)).map((label) => label.slice(CONVERSATION.length));
}

export function union(...sets: (readonly Label[])[]): Label[] {
  return [...new Set(sets.flat())].toSorted();
}

export function permits(clearance: Clearance, labels: readonly Label[]): boolean {
  return labels.every((label) => clearance.includes(label));
}

export function sameLabels(a: readonly Label[], b: readonly Label[]): boolean {
  return permits(a, b) && permits(b, a);
}
