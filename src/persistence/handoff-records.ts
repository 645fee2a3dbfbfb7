import type { TableMaker } from './store.js';

export function handoffTables(_table: TableMaker) {
  return {};
}
