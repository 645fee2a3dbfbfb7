// How often search finds the part of a meeting that answers a question.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import MiniSearch from 'minisearch';
import { z } from 'zod';
import { Gate } from '../src/access/gate.js';
import { TEAM } from '../src/access/labels.js';
import { parseDocument } from '../src/sources/document.js';
import { passagesOf } from '../src/sources/passages.js';
import { SearchIndex } from '../src/sources/search-index.js';
import { fail, namesIn } from './data.js';

const CLEARANCE = [TEAM];
const Turn = z.coerce.number().int();
const Meeting = z.object({
  meeting_transcripts: z.array(z.object({ speaker: z.string(), content: z.string() })),
  specific_query_list: z.array(z.object({ query: z.string(), relevant_text_span: z.array(z.tuple([Turn, Turn])) })),
});

/** For one query, the place of the first right passage among the first five, or -1. */
type Ranks = Record<'plain' | 'ours', number>;

function readMeeting(path: string): z.infer<typeof Meeting> {
  try {
    return Meeting.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (error) {
    return fail(
      `${path} is not a QMSum meeting: ${error instanceof z.ZodError ? z.prettifyError(error) : String(error)}`,
    );
  }
}

/** Where each piece stands once all are joined. Spaces are not counted, since a cut drops some. */
function spansOf(pieces: string[]): { start: number; end: number }[] {
  let at = 0;
  return pieces.map((piece) => ({ start: at, end: (at += piece.replace(/\s/g, '').length) }));
}

function ranksIn(path: string): Ranks[] {
  const meeting = readMeeting(path);
  const turns = meeting.meeting_transcripts.map(({ speaker, content }) => `${speaker}: ${content}`);
  const labelling = { labels: CLEARANCE, bankLabel: TEAM, defined: [] };
  const items = passagesOf(parseDocument('transcript.md', Buffer.from(turns.join('\n')), labelling), CLEARANCE);
  const gate = new Gate(CLEARANCE);
  const texts = gate.admitAll(items).map(({ text }) => text);
  const [turnSpans, passageSpans] = [spansOf(turns), spansOf(texts)];
  if (turnSpans.at(-1)?.end !== passageSpans.at(-1)?.end) fail(`The passages of ${path} do not add up to its turns.`);

  const ours = new SearchIndex(CLEARANCE);
  ours.set('transcript.md', items);
  const plain = new MiniSearch({ fields: ['text'] });
  plain.addAll(texts.map((text, id) => ({ id, text })));

  return meeting.specific_query_list.map(({ query, relevant_text_span: gold }) => {
    const isRight = (position: number) => {
      const { start, end } = passageSpans[position];
      return gold.some(([first, last]) => start < (turnSpans[last]?.end ?? Infinity) && end > turnSpans[first]?.start);
    };
    return {
      plain: plain
        .search(query)
        .slice(0, 5)
        .findIndex(({ id }) => isRight(Number(id))),
      ours: gate.admitAll(ours.search(query, 5)).findIndex(({ text }) => isRight(texts.indexOf(text))),
    };
  });
}

function report(name: string, meetings: Ranks[][]): void {
  const queries = meetings.flat();
  if (queries.length === 0) return;
  const recall = (side: keyof Ranks, depth: number) =>
    (queries.filter((ranks) => ranks[side] >= 0 && ranks[side] < depth).length / queries.length).toFixed(3);
  console.log(`${name}: ${meetings.length} meetings, ${queries.length} queries`);
  console.log(`  Threadwork        recall@5 ${recall('ours', 5)}  recall@1 ${recall('ours', 1)}`);
  console.log(`  plain MiniSearch  recall@5 ${recall('plain', 5)}  recall@1 ${recall('plain', 1)}`);
}

export function reportRetrieval(folder: string): void {
  const names = namesIn(folder, '.json');
  if (names.length === 0) {
    fail(
      `No meetings in ${folder}. Get data/Product/test from github.com/Yale-LILY/QMSum, then: npm run eval -- FOLDER`,
    );
  }
  const meetings = names.map((name) => ranksIn(join(folder, name)));
  const half = Math.ceil(meetings.length / 2);
  report('All', meetings);
  report('First half by name', meetings.slice(0, half));
  report('Second half by name', meetings.slice(half));
}
