import { evidenceId, type Evidence } from '../../access/gate.js';
import { permits } from '../../access/labels.js';
import type { Fault } from '../../persistence/repair-records.js';
import type { WrongAnswer } from './wrong-answer.js';

const SOURCES_NAMED = 3;

/** What a model or a person says went wrong. */
export interface Claim {
  fault: Fault;
  source?: string;
}

export interface Diagnosis {
  fault: Fault;
  /** One passage for each source to name. */
  sources: Evidence[];
  /** What the answer saw of them is no longer there. */
  hasChanged?: boolean;
}

/**
 * As much of a claim as the records bear out. `now` is what has been read since. Neither that nor `seen` may hold a
 * source that the room may not read.
 */
export function diagnose(
  { fault, source }: Claim,
  { seen, cited, clearance }: Omit<WrongAnswer, 'asks' | 'answer'>,
  now: readonly Evidence[],
): Diagnosis {
  const relied = cited.flatMap((name) => seen.find((one) => one.source === name) ?? []).slice(0, SOURCES_NAMED);
  const unproven = { fault: 'unsourced', sources: relied } as const;
  if (fault === 'misread') return { fault, sources: [] };
  if (fault === 'stale_source') {
    const stale = source ? seen.filter((one) => one.source === source).slice(0, 1) : relied;
    return stale.length > 0 ? { fault, sources: stale } : unproven;
  }
  if (fault !== 'missed_source') return unproven;
  const known = new Set(seen.map(evidenceId));
  const unseen = now.filter((one) => one.source === source && !known.has(evidenceId(one)));
  // Keeping a passage from a room that could not read it then is no failure.
  const missed = unseen.find(({ labels }) => permits(clearance, labels));
  if (missed) return { fault, sources: [missed] };
  return unseen.length === 0 && seen.some((one) => one.source === source)
    ? { fault: 'misread', sources: [] }
    : unproven;
}
