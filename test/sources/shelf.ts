import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { Gate } from '../../src/access/gate.js';
import { openConfig } from '../../src/config/config.js';
import { Collection } from '../../src/sources/collection.js';
import { Library, settingsOf } from '../../src/sources/library.js';
import { Reader } from '../../src/sources/reader.js';
import { ManualClock, memoryLog, tempDir, writeFiles } from '../support/basics.js';

export const TEAM = ['public', 'team'];
export const FINANCE = ['finance', 'public', 'team'];
export const fenced = (text, label = 'finance') => `<!-- audience: ${label} -->\n${text}\n<!-- /audience -->`;

const DOCS: object[] = [{ path: 'docs', audience: 'team' }];

function foldersOf(files, sources) {
  const dir = tempDir(files);
  const settings = { owner: 'a', people: { a: {} }, labels: { finance: ['a'], legal: ['a'] }, bank_details: 'finance' };
  const configure = (entries) =>
    writeFiles(dir, { 'threadwork.yaml': JSON.stringify({ ...settings, sources: entries }) });
  configure(sources);
  const [clock, log] = [new ManualClock(), memoryLog()];
  return { dir, clock, log, configure, config: openConfig(join(dir, 'threadwork.yaml'), log) };
}

function opened(items, clearance) {
  return items.map((item) => ({ ...new Gate(clearance).admit<object>(item), ...item.origin, labels: item.labels }));
}

/** The library as the runtime has it, in processes of its own. */
export function libraryOf(files, sources = DOCS) {
  const parts = foldersOf(files, sources);
  const library = new Library(parts);
  onTestFinished(() => library.close());
  const found = async (query, clearance = TEAM) =>
    new Gate(clearance).admitAll(await library.search(clearance, query, 10)).map((passage) => passage.source);
  return { ...parts, library, found };
}

export function testReader() {
  const reader = new Reader(new ManualClock());
  onTestFinished(() => reader.close());
  return reader;
}

/** The library in this process, where it starts at once and can be spied on. Each look is a second after the last. */
export function collectionOf(files, sources = DOCS, reader = testReader()) {
  const parts = foldersOf(files, sources);
  const collection = new Collection(reader, parts.log.warn);
  const look = async (clearance, ask) => {
    parts.clock.advance(1000);
    await collection.refresh(settingsOf(parts.config()), parts.clock.now());
    return opened(await ask(), clearance);
  };
  const search = (query, clearance = TEAM) => look(clearance, () => collection.search(clearance, query, 20));
  const read = (source, clearance = TEAM) => look(clearance, () => collection.read(clearance, source));
  const found = async (query, clearance = TEAM) => (await search(query, clearance)).map((one) => one.source).toSorted();
  return { ...parts, collection, reader, search, read, found };
}
