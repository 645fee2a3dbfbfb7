// A digest as posts. Each carries the labels of its own lines, so that its recheck reads only the rooms that it names.
import { Gate, type Evidence } from '../../access/gate.js';
import { OWNER, union, type Label } from '../../access/labels.js';
import type { Quote, Spend } from '../../persistence/digest-records.js';
import { DIGEST } from '../../wording/digest.js';
import type { Cause } from '../delivery/effects.js';
import { renderedPost } from '../delivery/rendered.js';
import type { FeatureParts } from '../feature.js';
import { namesOf } from '../names.js';
import { DIGEST_EFFECT } from './command.js';
import type { Entry } from './entries.js';
import type { Part } from './outbox.js';
import { SECTIONS } from './scene.js';
import type { Survey } from './survey.js';

export const ENTRIES_SHOWN = 15;
const MESSAGES_SHOWN = 5;

type PostParts = Pick<FeatureParts, 'channel' | 'assistantName'>;

export interface Page extends Survey {
  isEmpty: boolean;
  since: number;
  timeZone: string;
  spend: Spend;
}

/** Lines that stay together, with what they were made from. */
interface Block {
  markdown: string;
  labels?: readonly Label[];
  evidence?: Evidence[];
  quotes?: Quote[];
  url?: string;
}

export async function postsOf(parts: PostParts, cause: Cause, page: Page): Promise<Part[]> {
  const { channel } = parts;
  const replyOf = (blocks: readonly Block[]) => ({
    markdown: blocks.map(({ markdown }) => markdown).join('\n'),
    knownUrls: new Set(blocks.flatMap(({ url }) => url ?? [])),
    fallback: DIGEST.changed,
  });
  const posts: Block[][] = [];
  for (const block of page.isEmpty ? [{ markdown: DIGEST.nothing }] : await blocksOf(parts, page)) {
    const last = posts.at(-1);
    if (last && channel.compose(replyOf([...last, block])).length === 1) last.push(block);
    else posts.push([block]);
  }
  return posts.flatMap((blocks, index) => {
    const made = {
      labels: union([OWNER], ...blocks.map(({ labels = [] }) => labels)),
      evidence: blocks.flatMap(({ evidence = [] }) => evidence),
    };
    const quotes = blocks.flatMap((block) => block.quotes ?? []);
    const effects = renderedPost(channel, cause, `${DIGEST_EFFECT}-${index + 1}`, made, replyOf(blocks));
    return effects.map((effect) => ({ effect, quotes }));
  });
}

async function blocksOf(parts: PostParts, page: Page): Promise<Block[]> {
  const blocks: Block[] = [{ markdown: DIGEST.title(page.since, page.timeZone) }];
  for (const section of SECTIONS) {
    const entries = page.entries
      .filter((entry) => entry.section === section)
      .toSorted((a, b) => b.at - a.at || orderOf(a).localeCompare(orderOf(b)));
    for (const [index, entry] of entries.slice(0, ENTRIES_SHOWN).entries()) {
      const block = await blockOf(parts, page, entry);
      blocks.push(index > 0 ? block : { ...block, markdown: `\n${DIGEST.sections[section]}\n${block.markdown}` });
    }
    const rest = entries.slice(ENTRIES_SHOWN);
    if (rest.length > 0)
      blocks.push({ markdown: DIGEST.more(rest.length), labels: union(...rest.map(({ labels }) => labels)) });
  }
  if (page.cut.length > 0) blocks.push({ markdown: `\n${DIGEST.cut}`, labels: page.cut });
  if (page.isPartial) blocks.push({ markdown: `\n${DIGEST.partial}` });
  return [...blocks, { markdown: `\n${DIGEST.spend(page.spend)}` }];
}

async function blockOf({ channel, assistantName }: PostParts, page: Page, entry: Entry): Promise<Block> {
  const { thread, note, evidence } = entry;
  const gate = new Gate(page.clearance);
  const shown = shownOf(entry.said);
  const nameOf = await namesOf(channel, [
    ...shown.map(({ author }) => author),
    ...('people' in note ? note.people : []),
  ]);
  const mention = `@${assistantName}`;
  const said = await Promise.all(
    shown.map(async (message) => {
      const name = nameOf(message.author);
      if (message.kind === 'handled') return { name, isRequest: true };
      const words = await channel.plain(gate.admit(message.text) ?? '');
      return {
        name,
        isRequest: message.kind === 'request',
        words: words.startsWith(`${mention} `) ? words.slice(mention.length) : words,
      };
    }),
  );
  const url = channel.linkTo?.(thread);
  const markdown = DIGEST.entry({
    room: page.roomNames.get(thread.conversation) ?? '',
    url,
    said,
    unshown: entry.said.length - shown.length,
    notes: note.is === 'gaps' ? DIGEST.gaps(gate.admitAll(note.gaps)) : DIGEST.note(note, nameOf, page.timeZone),
  });
  const quotes: Quote[] = shown
    .filter(({ kind }) => kind !== 'handled')
    .map(({ id: message, revision }) => ({ thread, message, revision }));
  if (note.is === 'gaps') quotes.push({ work: note.work, turn: note.turn });
  return { markdown, url, quotes, evidence, labels: union(entry.labels, gate.labels) };
}

/** Everyone's first message is kept before anyone's second. */
function shownOf(said: Entry['said']): Entry['said'] {
  const firsts = said.filter((one, index) => said.findIndex(({ author }) => author === one.author) === index);
  return [...new Set([...firsts, ...said])].slice(0, MESSAGES_SHOWN).toSorted((a, b) => a.at - b.at);
}

/** Breaks a tie by the entry itself, and not by the order in which the store happened to give it. */
function orderOf({ said }: Entry): string {
  return said[0]?.id ?? '';
}
