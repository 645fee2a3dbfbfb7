// The review file: what a person reads and corrects between a seed and the ledger.
import { Document, isNode, LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';
import { holdsBankDetails } from '../access/bank-details.js';
import { conversationsIn, TEAM, union } from '../access/labels.js';
import { isDefined, type Policy } from '../access/policy.js';
import { MAX_ITEM_CHARS } from '../actors/memory/items.js';
import { Audience, labelOf, optional } from '../config/fields.js';
import { FileProblem } from '../sources/file-problem.js';
import { printable } from '../text.js';
import { REVIEW } from '../wording/memory.js';
import { isWide, secrecyIn } from './seed-marks.js';
import type { Seed } from './seed-rows.js';

const words = (most: number) =>
  z
    .string('must be text')
    .transform((text) => printable(text).replace(/\s+/g, ' ').trim())
    .pipe(z.string().min(1, 'is empty').max(most, `is longer than ${most} characters`));
/** These are shown wherever the item is. */
const credit = (most: number) => words(most).refine((text) => !holdsBankDetails(text), 'holds bank details');

const Entry = z.strictObject({
  text: words(MAX_ITEM_CHARS),
  audience: z.preprocess((value) => (value ? [value].flat() : []), z.array(Audience.transform(labelOf))),
  author: credit(80),
  date: credit(30).optional(),
  why: z.string().optional(),
});
export type Entry = z.infer<typeof Entry>;

const entries = optional(z.array(Entry, 'must be a list of items'), []);
const Review = z.strictObject({
  reviewed: z.stringbool('must be true or false'),
  source: credit(120),
  team_safe: entries,
  restricted: entries,
  undecided: optional(z.array(z.unknown()), []),
});

/** Only what is labelled for the team, and gives no cause for doubt, is team-safe. */
export function writeReview(seeds: readonly Seed[], source: string, author: string, policy: Policy) {
  const lists: Record<'team_safe' | 'restricted' | 'undecided', object[]> = {
    team_safe: [],
    restricted: [],
    undecided: [],
  };
  for (const seed of seeds) {
    const audience = union(seed.labels, seed.hasBankDetails ? [policy.bankDetails] : []);
    const doubt = doubtAbout(seed, policy);
    const why = [doubt, seed.hasBankDetails && REVIEW.bankDetails].filter(Boolean).join('; ') || undefined;
    const list = doubt ? 'undecided' : audience.every(isWide) && !seed.hasBankDetails ? 'team_safe' : 'restricted';
    const named = audience.length > 1 ? audience : audience[0];
    lists[list].push({
      text: printable(seed.text),
      audience: named,
      author: seed.author ?? author,
      date: seed.date,
      why,
    });
  }
  const document = new Document({ reviewed: false, source, ...lists }, { aliasDuplicateObjects: false });
  document.commentBefore = REVIEW.header.replace(/^/gm, ' ');
  // An empty list is left open, so that an item can be pasted under it.
  const text = document.toString({ lineWidth: 0 }).replace(/^(team_safe|restricted|undecided):(?: \[\])?$/gm, '\n$1:');
  const counts = {
    teamSafe: lists.team_safe.length,
    restricted: lists.restricted.length,
    undecided: lists.undecided.length,
  };
  return { text, counts };
}

function doubtAbout({ text, labels, doubt }: Seed, policy: Policy): string | undefined {
  const unknown = labels.find((label) => !isDefined(policy, label));
  if (unknown !== undefined)
    return secrecyIn(unknown).length > 0 ? REVIEW.secrecy(unknown) : REVIEW.unknownLabel(unknown);
  if (labels.length === 0) return REVIEW.noLabel;
  if (text.length > MAX_ITEM_CHARS) return REVIEW.tooLong(MAX_ITEM_CHARS);
  return text === '' ? REVIEW.noText : doubt;
}

/** What is to be imported, each with its audience. Throws a FileProblem, with its line, for the first thing that is wrong. */
export function readReview(text: string, policy: Policy): { source: string; entries: Entry[]; undecided: number } {
  const lineCounter = new LineCounter();
  // Every value is read as text, so that a date or a number stays as it was written.
  const document = parseDocument(text.replace(/\r\n?/g, '\n'), { lineCounter, schema: 'failsafe' });
  const [syntax] = document.errors;
  if (syntax) throw new FileProblem('this is not valid YAML', lineCounter.linePos(syntax.pos[0]).line);
  const problem = (path: readonly PropertyKey[], message: string) => {
    const nodes = path.map((_, index) => document.getIn(path.slice(0, index + 1), true));
    return new FileProblem(message, lineCounter.linePos(nodes.findLast(isNode)?.range?.[0] ?? 0).line || 1);
  };
  if (!document.has('reviewed')) throw new FileProblem(REVIEW.notAReview);
  const parsed = Review.safeParse(plainOf(document));
  if (!parsed.success) {
    const [issue] = parsed.error.issues;
    const path = [...(issue?.path ?? []), ...(issue?.code === 'unrecognized_keys' ? issue.keys.slice(0, 1) : [])];
    const key = path.findLast((step) => typeof step === 'string');
    if (key === undefined) throw new FileProblem(REVIEW.notAReview);
    throw problem(path, `${key} ${issue?.code === 'unrecognized_keys' ? 'is not a known key' : issue?.message}`);
  }
  const review = parsed.data;
  if (!review.reviewed) throw problem(['reviewed'], REVIEW.notReviewed);
  const checked = (['team_safe', 'restricted'] as const).flatMap((list) =>
    review[list].map((entry, index) => {
      const audience = entry.audience.length === 0 && list === 'team_safe' ? [TEAM] : entry.audience;
      const objection = objectionTo({ ...entry, audience }, list === 'team_safe', policy);
      if (objection) throw problem([list, index], objection);
      return { ...entry, audience };
    }),
  );
  return { source: review.source, entries: checked, undecided: review.undecided.length };
}

/** With an empty value left out, as it would be null in other YAML. */
function plainOf(document: Document): unknown {
  try {
    return document.toJS({ reviver: (_, value) => (value === '' ? undefined : value) });
  } catch {
    throw new FileProblem('it has an alias (*name) that cannot be resolved. Put text that begins with * in quotes');
  }
}

function objectionTo({ text, audience }: Entry, isTeamSafe: boolean, policy: Policy): string | undefined {
  const unknown = audience.find((label) => !isDefined(policy, label) && conversationsIn([label]).length === 0);
  if (unknown !== undefined) return REVIEW.unknownLabel(unknown);
  const hasBankDetails = holdsBankDetails(text);
  if (isTeamSafe)
    return hasBankDetails ? REVIEW.bankNotTeamSafe : audience.every(isWide) ? undefined : REVIEW.notTeamSafe;
  return audience.length === 0 || (audience.every(isWide) && !hasBankDetails) ? REVIEW.notRestricted : undefined;
}
