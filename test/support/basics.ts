import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { withoutText } from '../../src/log.js';

export function tempDir(files = {}) {
  const dir = mkdtempSync(join(tmpdir(), 'threadwork-test-'));
  onTestFinished(() => rmSync(dir, { recursive: true, force: true }));
  writeFiles(dir, files);
  return dir;
}

export function writeFiles(dir, files: Record<string, string | Buffer>) {
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(dir, name)), { recursive: true });
    writeFileSync(join(dir, name), content);
  }
}

export function memoryLog() {
  const lines: string[] = [];
  const write = (...parts) =>
    void lines.push(JSON.stringify(parts, (key, value) => (key === 'error' ? withoutText(value) : value)));
  return { lines, info: write, warn: write, error: write };
}

/** Time that moves only when it is told to. */
export class ManualClock {
  time = 1_800_000_000_000;
  timers = new Set<{ at: number; ms: number; action: () => void }>();

  now() {
    return this.time;
  }

  after(ms, action) {
    const timer = { at: this.time + ms, ms, action };
    this.timers.add(timer);
    return () => void this.timers.delete(timer);
  }

  advance(ms) {
    this.time += ms;
    for (const timer of [...this.timers].toSorted((a, b) => a.at - b.at)) {
      if (timer.at <= this.time && this.timers.delete(timer)) timer.action();
    }
  }
}
