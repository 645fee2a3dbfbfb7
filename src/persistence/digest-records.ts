import type { TableMaker } from './store.js';

export function digestTables(_table: TableMaker) {
  return {};
}
