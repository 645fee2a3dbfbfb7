import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { Gate } from '../access/gate.js';
import type { Label } from '../access/labels.js';
import type { Documents, Passage } from '../actors/sources.js';
import { breakPoint } from '../text.js';
import { MCP_RESULTS, type Snapshot } from '../wording/mcp.js';
import { markdownLines } from './markdown.js';

/** What a model is shown of one result. It is counted after withholding, so that nothing withheld moves the cut. */
export const RESULT_CHARS = 30_000;
/** How much of a result is looked at. */
const READ_CHARS = 200_000;

interface Reading {
  label: Label;
  gate: Gate;
  documents: Documents;
  /** Applied to the server's text before anything else. */
  clean: (text: string) => string;
}

/** What the gate admits of a result, or nothing if the labels in it cannot be read with certainty. */
export async function admitResult(
  result: CallToolResult,
  { label, gate, documents, clean }: Reading,
): Promise<Pick<Snapshot, 'passages' | 'cut' | 'unread'> | undefined> {
  const { markdown, whole } = markdownOf(textsOf(result).map(clean));
  const file = { name: 'result.md', bytes: new TextEncoder().encode(markdown), labels: [label] };
  const all = markdown.trim() === '' ? [] : await documents.passagesOf(file, gate.clearance);

  const passages: Passage[] = [];
  let size = 0;
  // The last passage of a text that was cut may have lost the words that mark it as bank details.
  for (const labelled of whole ? all : all.slice(0, -1)) {
    const passage = new Gate(gate.clearance).admit(labelled);
    if (!passage) continue;
    if (passage.unreadable) return undefined;
    size += passage.heading.length + passage.text.length;
    if (size > RESULT_CHARS) break;
    passages.push(...gate.admitAll([labelled]));
  }
  return { passages, cut: !whole || size > RESULT_CHARS, unread: [...new Set(result.content.flatMap(unreadKind))] };
}

function textsOf({ content, structuredContent }: CallToolResult): string[] {
  const texts = content.flatMap((block) => {
    if (block.type === 'text') return [block.text];
    return block.type === 'resource' && 'text' in block.resource ? [block.resource.text] : [];
  });
  // The protocol asks a server to repeat its structured content as text.
  if (structuredContent !== undefined && texts.every((text) => text.trim() === ''))
    texts.push(JSON.stringify(structuredContent));
  const links = content.filter((block) => block.type === 'resource_link');
  return [...texts, ...links.map(({ name, uri }) => MCP_RESULTS.link(name, uri))];
}

function unreadKind(block: ContentBlock): string[] {
  if (block.type === 'image' || block.type === 'audio') return [block.type];
  return block.type === 'resource' && !('text' in block.resource) ? ['file'] : [];
}

function markdownOf(texts: readonly string[]): { markdown: string; whole: boolean } {
  let markdown = '';
  for (const text of texts) {
    for (const line of markdownLines(text)) {
      markdown += `${line}\n`;
      if (markdown.length > READ_CHARS)
        return { markdown: markdown.slice(0, breakPoint(markdown, READ_CHARS)), whole: false };
    }
    markdown += '\n';
  }
  return { markdown, whole: true };
}
