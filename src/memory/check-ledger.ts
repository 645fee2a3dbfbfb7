// Shows, in a store that is thrown away, that the ledger tells an item to its audience alone.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { conversationLabel, OWNER, PUBLIC, TEAM, type Clearance } from '../access/labels.js';
import { putItem, removeItem, revisionOf, wording } from '../actors/memory/items.js';
import { Ledger } from '../actors/memory/ledger.js';
import { openStore } from '../persistence/lmdb.js';
import type { Memory } from '../persistence/memory-records.js';
import { digest } from '../text.js';
import { MemorySources } from './memory-sources.js';

export interface Finding {
  what: string;
  holds: boolean;
}

export async function* checkLedger(): AsyncGenerator<Finding> {
  const directory = mkdtempSync(join(tmpdir(), 'threadwork-check-'));
  const store = await openStore(directory);
  try {
    const sources = new MemorySources({
      ledger: new Ledger(store, () => OWNER),
      switches: () => ({ read: true, write: true }),
    });
    const finds = async (clearance: Clearance, ...items: Memory[]) => {
      const found = await sources.search(clearance, 'disposable record', 10);
      return (
        found.length === items.length &&
        items.every((item) => found.some(({ origin }) => origin?.revision === revisionOf(item)))
      );
    };
    const room = conversationLabel('private');
    const [team, owner, said] = [record(TEAM), record(OWNER), record(room)];
    await store.commit((tables) => [team, owner, said].forEach((item) => putItem(tables, item)));

    yield {
      what: 'Each item is found by its own audience',
      holds: await finds([TEAM, OWNER, room], team, owner, said),
    };
    yield { what: 'The team finds no restricted item, and none from a private room', holds: await finds([TEAM], team) };
    yield { what: 'A guest finds no team item', holds: await finds([PUBLIC]) };
    await store.commit((tables) => removeItem(tables, team.id, { withMessage: false }));
    yield { what: 'A forgotten item is found by nobody', holds: await finds([TEAM, OWNER, room], owner, said) };
  } finally {
    await store.close();
    rmSync(directory, { recursive: true, force: true });
  }
}

function record(label: string): Memory {
  const credit = { author: { name: 'check' }, date: 'today', at: 0, source: { type: 'seed', name: 'check' } } as const;
  return {
    ...wording('A disposable record', [label], OWNER),
    ...credit,
    id: digest(label),
    revision: 0,
    isOpen: false,
  };
}
