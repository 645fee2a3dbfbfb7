/** What a model is told of a file that is no use to it. `reason` says why, and what to do. */
export const GAPS = {
  wholeFile: (reason: string) => `This file could not be read: ${sentence(reason)}`,
  part: (reason: string) => `Part of this file could not be read: ${sentence(reason)}`,
  unnamedPart: 'open the original for the rest',
};

export const UNREADABLE = {
  tooSlow: 'reading it took too long: split it, or export it again',
  tooComplex: 'it is damaged, or takes too much memory to read: split it, or export it again',
  notOpened: (code = 'no reason given') => `it cannot be opened (${code}): check its permissions`,
};

export function snapshotNote(date: string | undefined): string {
  return `This is an exported copy, ${date ? `dated ${date}` : 'undated'}; the original may have changed.`;
}

const NEVER_A_QUOTE = "Give it as that person's account, and never quote it as what was said.";

export const MEETING_NOTES = {
  transcript: "These are words spoken in a meeting. The speaker labels are the transcript's guess, and may be wrong.",
  notes: 'These are notes of a meeting, not the words that were spoken.',
  debrief: (author: string | undefined) =>
    `This is a debrief: ${author ?? 'one unnamed person'}'s own account. ${NEVER_A_QUOTE}`,
  debriefUnder: (heading: string) =>
    `This is a debrief, headed "${heading}": one person's own account. ${NEVER_A_QUOTE}`,
};

/** How a meeting's record is cited. Stored evidence holds these names, so new wording makes it look withdrawn. */
export function meetingRecord(id: string, kind: string, author: string | undefined): string {
  return `meeting ${id} (${author ? `${kind} by ${author}` : kind})`;
}

function sentence(text: string): string {
  return /[.!?]$/.test(text) ? text : `${text}.`;
}
