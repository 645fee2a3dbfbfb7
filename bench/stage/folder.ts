import { cpSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { PEOPLE } from '../../src/sandbox/sample-team.js';

export const THREADS = 64;

const QUESTIONS = [
  'How many does the main hall seat?',
  'Is the side room free for check-in?',
  'When does the loading dock open?',
  'When is the sound check?',
  'Is the venue booked yet?',
];

export const question = (step: number) => QUESTIONS[step % QUESTIONS.length];

let root: string | undefined;

/** A temporary folder, removed at exit. It is on the disk that `TMPDIR` names, whose syncs are part of every figure. */
export function scratch(): string {
  if (!root) {
    root = mkdtempSync(join(tmpdir(), 'threadwork-bench-'));
    process.on('exit', () => rmSync(root!, { recursive: true, force: true, maxRetries: 3 }));
  }
  return mkdtempSync(join(root, 'one-'));
}

/** The sample team's documents, with every setting at its default but the number of turns at once. Returns its file. */
export function configuration(): string {
  const folder = scratch();
  cpSync(new URL('../../sample/docs', import.meta.url), join(folder, 'docs'), { recursive: true });
  const settings = {
    owner: 'founder',
    people: { founder: { slack: PEOPLE.founder } },
    labels: { finance: ['founder'] },
    sources: [{ path: './docs', audience: 'team' }],
    model: { provider: 'anthropic', id: 'instant' },
    limits: { concurrent_turns: THREADS },
  };
  writeFileSync(join(folder, 'threadwork.yaml'), JSON.stringify(settings));
  return join(folder, 'threadwork.yaml');
}
