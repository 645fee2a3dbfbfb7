import { holdsBankDetails } from '../access/bank-details.js';
import { dateIn } from '../formats/converted.js';
import { startOf } from '../text.js';
import { MEETING_NOTES, meetingRecord } from '../wording/sources.js';

export type MeetingKind = 'transcript' | 'notes' | 'debrief';

export interface Meeting {
  kind: MeetingKind;
  author?: string;
  /** The name that all its copies share. Without one it is known by its path, and replaces nothing. */
  record?: string;
  date?: string;
  /** NaN if it is written in a way that could mean two days. */
  updatedAt?: number;
}

/** As the document gives them. */
export type Fields = Partial<Record<string, string>>;

const KINDS: [MeetingKind, RegExp][] = [
  ['debrief', /\bde-?brief/i],
  ['transcript', /\btranscript/i],
  ['notes', /^(?:meeting|meeting[ _-]notes|minutes)$/i],
];
/** A Zoom number, or a name such as "Weekly standup", is shared by a series. It takes the day as well to name one. */
const SERIES = /^(?:\d{9,11}|\D+)$/;
const YES_OR_NO = /^(?:true|yes|false|no|null|none|~|n\/a|tbd|-)$/;
const DEBRIEF_HEADING = /^\W*(?:de-?briefs?(?:$|\s*[:(,–—-]| by | from )|.{1,40}['’]s? de-?brief\b)/i;
const UNAMBIGUOUS_DATE = /^\d{4}[-/.]\d|[a-z]{3}.*\d{4}/i;

/** Nothing for a document that does not say that it records a meeting. */
export function meetingIn(fields: Fields): Meeting | undefined {
  const written = tidy(fields.meeting_id) ?? tidy(fields.meeting);
  // Services print a numeric ID in groups in one place, and whole in another.
  const given = written?.toLowerCase().replace(/^[\d ]+$/, (digits) => digits.replaceAll(' ', ''));
  const id = given === undefined || YES_OR_NO.test(given) ? undefined : given;
  const isMeeting = id !== undefined || /^(?:true|yes)$/.test(given ?? '');
  const kind = KINDS.find(([, word]) => word.test(fields.kind?.trim() ?? ''))?.[0] ?? (isMeeting ? 'notes' : undefined);
  if (!kind) return undefined;
  const author = kind === 'debrief' ? tidy(fields.author) : undefined;
  // Two debriefs with no author may be two people's.
  const isKnown = id !== undefined && (kind !== 'debrief' || author !== undefined);
  const { date, updated } = fields;
  const day = SERIES.test(id ?? '') ? dateIn(date) : undefined;
  return {
    kind,
    author,
    record: isKnown ? meetingRecord(day ? `${id} ${day}` : id, kind, author?.toLowerCase()) : undefined,
    date,
    updatedAt: updated ? (UNAMBIGUOUS_DATE.test(updated) ? Date.parse(updated) : NaN) : undefined,
  };
}

/** Whose words a passage holds. `headings` stand over it, outermost first. */
export function meetingNote(meeting: Meeting | undefined, headings: readonly string[]): string | undefined {
  if (meeting?.kind === 'debrief') return MEETING_NOTES.debrief(meeting.author);
  // Outside a meeting's notes, "How to run a debrief" is nobody's account.
  const pattern = meeting?.kind === 'notes' ? /\bde-?briefs?\b/i : DEBRIEF_HEADING;
  const debrief = headings.findLast((heading) => pattern.test(heading));
  if (debrief !== undefined) return MEETING_NOTES.debriefUnder(debrief);
  if (!meeting) return undefined;
  const isSpoken = meeting.kind === 'transcript' || headings.some((heading) => /^\W*transcript\W*$/i.test(heading));
  return isSpoken ? MEETING_NOTES.transcript : MEETING_NOTES.notes;
}

/** A field that is shown with every passage is one short line, with no bank details in it. */
export function tidy(field: string | undefined): string | undefined {
  const line = field && startOf(field.normalize('NFC').replace(/\s+/g, ' ').trim(), 200);
  return line && !holdsBankDetails(line) ? line : undefined;
}
