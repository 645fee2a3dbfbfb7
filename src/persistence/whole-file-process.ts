// Reads every row of the LMDB file that is named, and dies in its parent's place if a page is missing.
import { open } from 'lmdb';
import { OPTIONS } from './lmdb.js';

const RAW = { encoding: 'binary', keyEncoding: 'binary' } as const;

const root = open({ ...OPTIONS, path: process.argv[2] ?? '', readOnly: true });
for (const name of Array.from(root.getKeys(), String)) {
  // In a file with no tables, the keys are those of rows, and nothing opens.
  root
    .openDB({ name, ...RAW })
    ?.getRange()
    .forEach(() => {});
}
await root.close();
