import { createHash } from 'node:crypto';
import { closeSync, constants, lstatSync, openSync, readFileSync } from 'node:fs';
import { codeOf } from '../errors.js';
import { unreadable } from '../wording/formats.js';
import { UNREADABLE } from '../wording/sources.js';
import { FileProblem } from './file-problem.js';
import { isPlainText, plainText, refuseOversize, type FileText } from './file-text.js';
import { isReadable } from './file-types.js';
import type { SourceFile } from './listing.js';
import type { Reader } from './reader.js';

/** What was on the disk. It does not depend on the configuration, so a change of labels converts nothing again. */
export interface Contents {
  /** Changes whenever the file's metadata does. Empty if the file is to be tried again. */
  stamp: string;
  modifiedAt: number;
  /** Of its bytes, or else of why they were not read. */
  hash: string;
  text: FileText | FileProblem;
}

/** Nothing if the file has gone. Unless `thorough`, unchanged metadata is taken as proof that `known` still holds. */
export async function contentsOf(
  { name, path }: SourceFile,
  known: Contents | undefined,
  { reader, thorough }: { reader: Reader; thorough: boolean },
): Promise<Contents | undefined> {
  const seen = { stamp: '', modifiedAt: 0, hash: '' };
  try {
    const stats = lstatSync(path);
    if (!stats.isFile()) return undefined;
    seen.stamp = [stats.ino, stats.size, stats.mtimeMs, stats.ctimeMs].join(' ');
    seen.modifiedAt = stats.mtimeMs;
    if (known?.stamp === seen.stamp && !thorough) return known;
    if (!isReadable(name)) throw new FileProblem(unreadable.unknown);
    refuseOversize(stats.size);
    const bytes = bytesOf(path);
    seen.hash = createHash('sha256').update(bytes).digest('hex');
    if (known?.hash === seen.hash) return { ...seen, text: known.text };
    return { ...seen, text: isPlainText(name) ? plainText(bytes) : await reader.convert(name, bytes) };
  } catch (error) {
    if (error instanceof FileProblem) return { ...seen, hash: seen.hash || error.message, text: error };
    if (codeOf(error) === 'ENOENT') return undefined;
    const problem = new FileProblem(UNREADABLE.notOpened(codeOf(error)));
    return { ...seen, stamp: '', hash: problem.message, text: problem };
  }
}

/** It may have become a link since it was looked at. */
function bytesOf(path: string): Buffer {
  const descriptor = openSync(path, constants.O_RDONLY | constants.O_NOFOLLOW);
  try {
    return readFileSync(descriptor);
  } finally {
    closeSync(descriptor);
  }
}
