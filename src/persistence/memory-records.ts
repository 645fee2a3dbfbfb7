import type { TableMaker } from './store.js';

export function memoryTables(_table: TableMaker) {
  return {};
}
