// What both forms of `access` print alike.
import { conversationsIn, type Label } from '../access/labels.js';
import { ALL_MEMBERS } from '../actors/memory/all-members.js';
import type { Material } from '../views/access-material.js';
import type { Stock } from '../views/access-stock.js';
import { ACCESS } from '../wording/access.js';
import { count } from '../wording/terminal.js';
import { columns } from './looking.js';

const PROBLEMS_LISTED = 20;

export type Rooms = Record<string, string>;

export function roomName(conversation: string, rooms: Rooms): string {
  return conversation === ALL_MEMBERS ? ACCESS.allMembers : (rooms[conversation] ?? `channel ${conversation}`);
}

export function labelName(label: Label, rooms: Rooms): string {
  const [conversation] = conversationsIn([label]);
  return conversation === undefined ? label : roomName(conversation, rooms);
}

/** Its name, its labels and its size. */
export function cellsOf(material: Material, rooms: Rooms): string[] {
  const labels = material.labels.map((label) => labelName(label, rooms)).join(' + ');
  switch (material.kind) {
    case 'source':
      return [material.name, labels, `${count(material.files.length, 'file')}, ${count(material.passages, 'passage')}`];
    case 'list':
      return [`List ${material.name}`, labels, ''];
    case 'tool':
      return [`tool ${material.name}`, labels, ACCESS.tool(material.arguments, material.write)];
    case 'memory':
      return [ACCESS.memory, labels, ''];
  }
}

export function describeAssumptions(unasked: string | undefined): string[] {
  return unasked === undefined ? [] : [...ACCESS.assumed(unasked), ''];
}

export function describeProblems({ withheld, problems }: Stock): string[] {
  const files = withheld.map(({ file, line, why }) => `${file}${line ? `:${line}` : ''}: ${why}`);
  return [...section(ACCESS.withheld, files), ...section(ACCESS.problems, problems)];
}

function section(title: string, lines: readonly string[]): string[] {
  if (lines.length === 0) return [];
  const more = lines.length > PROBLEMS_LISTED ? [ACCESS.more(lines.length - PROBLEMS_LISTED)] : [];
  return ['', title, ...indented([...lines.slice(0, PROBLEMS_LISTED), ...more])];
}

/** Each stays on its line, whatever a name in it holds. */
export function indented(lines: readonly string[], by = '  '): string[] {
  return columns(lines.map((line) => [line])).map((line) => by + line);
}
