import type { TableMaker } from './store.js';

export function repairTables(_table: TableMaker) {
  return {};
}
