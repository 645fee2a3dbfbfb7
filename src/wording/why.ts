// What one person is told, privately, about what a room may read.
import type { Audience, Reader } from '../access/audience.js';
import type { Evidence } from '../access/gate.js';
import { conversationsIn, type Label } from '../access/labels.js';
import { literal } from '../markdown.js';

export type Narrower = Reader & { name: string; lacks: readonly Label[] };

interface Account {
  labels: readonly Label[];
  otherConversations: number;
  lost: readonly Label[];
  audience: Pick<Audience, 'open' | 'shared'>;
  /** The first few of `count`. */
  narrowers: readonly Narrower[];
  count: number;
  /** Absent if nothing has been answered in the thread. */
  used?: readonly Evidence[];
}

const STANDING = { member: '', guest: ' (a guest)', app: ' (an app)', external: ' (from outside the workspace)' };
const SOURCES_NAMED = 10;

const listed = (labels: readonly Label[]) => labels.map((label) => `\`${label}\``).join(', ');

function bullets(lines: readonly string[], count: number): string {
  return [...lines, ...(count > lines.length ? [`and ${count - lines.length} more`] : [])]
    .map((line) => `- ${line}`)
    .join('\n');
}

function whoLacks(narrowers: readonly Narrower[], count: number): string {
  return bullets(
    narrowers.map(({ name, standing, lacks }) => `${literal(name)}${STANDING[standing]} may not read ${listed(lacks)}`),
    count,
  );
}

function narrowedBy({ lost, audience, narrowers, count }: Account): string {
  if (lost.length === 0) return 'Nobody here narrows it: that is every label that you hold.';
  const intro = `You also hold ${listed(lost)}, which I can't use here`;
  if (audience.shared) return `${intro}, because this conversation is shared outside the workspace.`;
  if (!audience.open) return `${intro}:\n\n${whoLacks(narrowers, count)}`;
  const outsiders = narrowers.filter(({ lacks }) => lacks.includes('team'));
  return `${intro}, because any member of the workspace can open this channel.\n\n${whoLacks(outsiders, 0)}`;
}

function sourcesIn(used: Account['used']): string {
  if (!used) return "I haven't answered in this thread yet.";
  const sources = [...new Set(used.map(({ source }) => source))];
  if (sources.length === 0) return 'My last answer here used no source that you can read.';
  const lines = sources.slice(0, SOURCES_NAMED).map((source) => {
    const labels = used.filter((item) => item.source === source).flatMap((item) => item.labels);
    const named = labels.map((label) => (conversationsIn([label]).length > 0 ? "a channel's own" : listed([label])));
    return `${literal(source)} (${[...new Set(named)].join(', ')})`;
  });
  return `For my last answer here, I was shown passages from:\n\n${bullets(lines, sources.length)}`;
}

export const WHY = {
  account: (account: Account) =>
    [
      `Here I can use ${listed(account.labels)}, and what belongs to this conversation${
        account.otherConversations > 0 ? ` or to ${account.otherConversations} more that everyone here is in` : ''
      }.`,
      narrowedBy(account),
      sourcesIn(account.used),
    ].join('\n\n'),
  narrowed: (narrowers: readonly Narrower[], count: number) =>
    `I answer from what everyone here may read, and that includes apps and guests:\n\n${whoLacks(narrowers, count)}\n\n` +
    'To use more here, remove them, or ask whoever runs me to trust or admit them. I say this once; `why` tells you again.',
  broken: "My configuration is broken, so I can't say. Restricted answers wait until whoever runs me has mended it.",
  unreadable: "I couldn't check who is here just now. Please say `why` again in a moment.",
  undelivered: "I couldn't send you that privately. Please say `why` again in a moment.",
};
