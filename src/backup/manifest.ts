// A folder is a backup only if it has this file, which is written last, and its other files are as this one says.
import { createHash } from 'node:crypto';
import { createReadStream, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { z } from 'zod';
import { codeOf, ThreadworkError } from '../errors.js';
import { LEDGER_FILE, STORE_FILE } from '../persistence/lmdb.js';
import { BACKUP_ERRORS } from '../wording/backups.js';
import { flush } from './files.js';

const FILE = 'backup.json';

const Manifest = z.object({
  takenAt: z.iso.datetime(),
  format: z.int().positive(),
  sha256: z.strictObject({ [STORE_FILE]: z.string(), [LEDGER_FILE]: z.string().optional() }),
});
export type Manifest = z.infer<typeof Manifest>;

export async function writeManifest(directory: string, about: Omit<Manifest, 'sha256'>): Promise<void> {
  const files = [STORE_FILE, LEDGER_FILE].filter((file) => existsSync(join(directory, file)));
  const hashes = await Promise.all(files.map(async (file) => [file, await hashOf(join(directory, file))] as const));
  const manifest = Manifest.parse({ ...about, sha256: Object.fromEntries(hashes) });
  writeFileSync(join(directory, FILE), `${JSON.stringify(manifest, null, 2)}\n`, { mode: 0o600 });
  flush(join(directory, FILE));
}

/** Reads every byte, since LMDB trusts its files and may crash on a damaged one. */
export async function checkBackup(directory: string): Promise<Manifest> {
  if (!existsSync(join(directory, FILE))) throw new ThreadworkError('not_found', BACKUP_ERRORS.notABackup(directory));
  const damaged = (file: string, error?: unknown) =>
    new ThreadworkError('store_unreadable', BACKUP_ERRORS.damaged(join(directory, file), codeOf(error)));
  let manifest: Manifest;
  try {
    manifest = Manifest.parse(JSON.parse(readFileSync(join(directory, FILE), 'utf8').trim()));
  } catch (error) {
    throw damaged(FILE, error);
  }
  for (const [file, expected] of Object.entries(manifest.sha256)) {
    const actual = await hashOf(join(directory, file)).catch((error: unknown) => Promise.reject(damaged(file, error)));
    if (actual !== expected) throw damaged(file);
  }
  return manifest;
}

async function hashOf(path: string): Promise<string> {
  const hash = createHash('sha256');
  const chunks: AsyncIterable<Buffer> = createReadStream(path);
  for await (const chunk of chunks) hash.update(chunk);
  return hash.digest('hex');
}
