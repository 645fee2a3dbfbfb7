// What `works` and `show` share.
import { systemClock } from '../clock.js';
import { openConfig } from '../config/config.js';
import { print } from '../fitting.js';
import { createLog } from '../log.js';
import { viewStore } from '../persistence/lmdb.js';
import { Library } from '../sources/library.js';
import { printable } from '../text.js';
import { viewerFor } from '../views/open.js';
import type { Viewer } from '../views/viewer.js';

export interface LookOptions {
  config: string;
  json?: boolean;
  showText?: boolean;
}

/** Prints a view of the store. It takes no lock, so the runtime may be running. */
export async function look<T>(options: LookOptions, view: (viewer: Viewer) => T, describe: (seen: T) => string) {
  const log = createLog();
  const config = openConfig(options.config, log);
  const store = await viewStore(config().dataDir);
  try {
    const text = options.showText ? new Library({ config, clock: systemClock, log }) : undefined;
    const seen = view(viewerFor(config, { store, text }));
    if (options.json) console.log(JSON.stringify(seen, null, 2));
    else print(describe(seen));
  } finally {
    await store.close();
  }
}

/** Columns, of which the last is left ragged. A cell stays on its line, whatever a name holds. */
export function columns(rows: readonly (readonly string[])[]): string[] {
  const cells = rows.map((row) => row.map((cell) => printable(cell).replace(/\s+/g, ' ')));
  const widths = (cells[0] ?? []).map((_, index) =>
    cells.reduce((most, row) => Math.max(most, row[index]?.length ?? 0), 0),
  );
  return cells.map((row) =>
    row
      .map((cell, index) => cell.padEnd(widths[index] ?? 0))
      .join('  ')
      .trimEnd(),
  );
}

/** `2027-01-31 14:05:09`, in this machine's time zone. */
export function localTime(at: number): string {
  return new Date(at).toLocaleString('sv');
}
