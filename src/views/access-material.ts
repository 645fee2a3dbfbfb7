import { conversationLabel, type Label } from '../access/labels.js';
import { ALL_MEMBERS } from '../actors/memory/all-members.js';
import type { Config } from '../config/config.js';
import type { Stock } from './access-stock.js';

/** Something that a turn may be given, with the labels that it takes. */
export type Material = { name: string; labels: Label[] } & (
  | { kind: 'source'; files: string[]; passages: number }
  | { kind: 'list' | 'memory' }
  | { kind: 'tool'; results: Label; arguments: Label[]; write: boolean }
);

export function materialOf({ lists, mcp, memory }: Config, { shelves }: Stock): Material[] {
  return [
    ...shelves.map(({ source, ...shelf }): Material => ({ kind: 'source', name: source, ...shelf })),
    ...lists.map(({ id, label }): Material => ({ kind: 'list', name: id, labels: [label] })),
    ...Object.entries(mcp).flatMap(([server, { tools }]) =>
      Object.entries(tools).map(([tool, { write = false, ...entry }]): Material => {
        return { kind: 'tool', name: `${server}.${tool}`, labels: [entry.results], ...entry, write };
      }),
    ),
    ...(memory.read ? [{ kind: 'memory' as const, name: ALL_MEMBERS, labels: [conversationLabel(ALL_MEMBERS)] }] : []),
  ];
}
