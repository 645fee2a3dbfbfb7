// A file and not a row, so that the check can be run while the runtime holds the store.
import { mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import type { Switches } from '../actors/memory/turns.js';
import type { HonchoEntry, MemoryEntry } from '../config/memory-entry.js';
import { settingsOf } from './honcho-places.js';

const FILE = 'memory-check.json';

const Proof = z.object({ settings: z.string() });

export function switchesOf({ read, write, honcho }: MemoryEntry, dataDir: string): Switches {
  if (!write) return { read, write: 'off' };
  return { read, write: !honcho || isProven(honcho, dataDir) ? 'on' : 'unchecked' };
}

function isProven(entry: HonchoEntry, dataDir: string): boolean {
  try {
    return Proof.parse(JSON.parse(readFileSync(join(dataDir, FILE), 'utf8'))).settings === settingsOf(entry);
  } catch {
    return false;
  }
}

export function saveProof(entry: HonchoEntry, dataDir: string, at: number): void {
  const proof = { url: entry.url, settings: settingsOf(entry), passed: new Date(at).toISOString() };
  mkdirSync(dataDir, { recursive: true, mode: 0o700 });
  writeFileSync(join(dataDir, FILE), `${JSON.stringify(proof, null, 2)}\n`, { mode: 0o600 });
}

export function removeProof(dataDir: string): void {
  rmSync(join(dataDir, FILE), { force: true });
}
