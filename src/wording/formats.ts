/** Why a file cannot be read. Each follows the file's name, and holds none of its text. */
export const unreadable = {
  unknown: 'it is in a format that cannot be read: export it as PDF, DOCX, XLSX, CSV or HTML',
  empty: 'it has no visible text: save or export it again with its content',
  notUtf8: 'it is not UTF-8 text: save it as UTF-8',
  webPage: 'it is a web page, perhaps a sign-in page, under another extension: sign in and download the file again',
  signIn: 'it is a sign-in page, not a document: sign in and save the page again',
  encrypted: 'it is protected by a password: save a copy without one',
  lockedOrOld: (kind: string) =>
    `it is protected by a password, or in an old Office format: save it as ${kind} without a password`,
  scan: 'it has no text, and may be a scan: run text recognition (OCR) on it, or export it from the original',
  wrongKind: (kind: string) => `it is not the ${kind} file that its name says: export it again as ${kind}`,
  corrupt: (kind: string) => `it is a damaged or incomplete ${kind} file: download or export it again`,
  pointer: (kind: string) =>
    `it is only a pointer to a file in Google Drive: open it there, choose File > Download > ${kind}, and save that beside it`,
  openQuote: 'it has a quotation mark that is never closed: close it, or export the file again',
  badCue: 'it has text that belongs to no timed cue: fix the time line, or export the transcript again',
  brokenLabel: 'it has a label that does not read <!-- audience: label -->: retype it on one line, or in one cell',
  misplacedLabel:
    'it has an audience in a title, a page header or footer, or a comment: type the label in the text that it restricts',
  fencedFootnote:
    'it has a footnote that is called inside a fence and printed outside it: use the DOCX original, or move the note into the text',
  labelAtEnd: 'it ends with a label that restricts nothing: put the label before the text that it restricts',
  tooLarge: (megabytes: number) => `it is larger than ${megabytes} MB: split it`,
  unpacksTooLarge: (megabytes: number) => `it unpacks to more than ${megabytes} MB: split it`,
  tooLong: (millions: number) => `it has more than ${millions} million characters of text: split it`,
  tooDeep: (levels: number) => `it is nested more than ${levels} levels deep: export it as PDF`,
};

/** What a reader sees in a file and the model does not. */
export const omissions = {
  pages: (ranges: string, count: number) =>
    count === 1 ? `Page ${ranges} has no text` : `Pages ${ranges} have no text`,
  pictures: 'Pictures, charts and embedded files are not read',
  annotations: 'Form fields and notes added to the pages are not read',
  formulas: 'Some formulas have no saved value',
};

export const NO_SAVED_VALUE = '(formula with no saved value)';

export const footnote = (text: string) => ` [Footnote: ${text}]`;

/** A number in a PDF that stands below a bank header, in a column that is not clear. */
export const perhapsUnder = (header: string, number: string) => `(perhaps ${header}: ${number})`;

/** What opens each paragraph of a transcript, so that it is known for speech wherever it is quoted. */
export const spoken = {
  named: (time: string, label: string) => `[${time}] Spoken, labelled "${label}" by the transcript:`,
  doubtful: (time: string, label: string) => `[${time}] Spoken, speaker uncertain (labelled "${label}"):`,
  generic: (time: string, label: string) => `[${time}] Spoken, speaker unidentified (labelled "${label}"):`,
  unlabelled: (time: string) => `[${time}] Spoken, speaker unidentified:`,
};
