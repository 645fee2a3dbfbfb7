// Whether a write may still be made. Whether its task is still the requester's is part of the task's version.
import { permits, PUBLIC, union, type Label } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import type { ReadTables } from '../../persistence/store.js';
import type { Read } from '../channel.js';
import type { ListEntry } from '../lists.js';
import type { Readers } from '../scope/readers.js';
import { freeTextOf, stillStands } from './action.js';
import { entryFor } from './list-evidence.js';
import type { WriteEffect } from './write-report.js';

export interface CheckParts {
  store: ReadTables;
  readers: Readers;
  lists: () => readonly ListEntry[];
  policy: () => Policy;
}

type Bar = Read<'withdrawn' | 'forbidden' | undefined>;

const ALLOWED: Bar = { ok: true, value: undefined };
const FORBIDDEN: Bar = { ok: true, value: 'forbidden' };

/** Why it may no longer be made, if it may not. */
export async function barTo(parts: CheckParts, work: string, effect: WriteEffect): Promise<Bar> {
  const { store, readers, policy, lists } = parts;
  const { action } = effect.write;
  if (policy().suspended) return { ok: false, why: 'offline', code: 'configuration_broken' };
  if (!isWanted(store, work, effect)) return { ok: true, value: 'withdrawn' };
  // Whoever can still use their account holds `public`.
  if (action.type === 'call') return barToPeople(readers, effect, PUBLIC);

  const label = entryFor(lists(), action.evidence)?.label;
  if (!label) return FORBIDDEN;
  const bar = await barToPeople(readers, effect, label);
  if (!bar.ok || bar.value) return bar;
  // All who can see the List will read the model's words.
  const labels = union(...freeTextOf(action).map((text) => text.labels));
  if (permits([PUBLIC], labels)) return ALLOWED;
  const readable = await readers.ofHolders(label, effect.requester, labels);
  if (!readable.ok) return readable;
  return permits(readable.value, labels) ? ALLOWED : FORBIDDEN;
}

export function isWanted(store: ReadTables, work: string, effect: WriteEffect): boolean {
  return !isAskedFor(effect) || stillStands(store, work, effect.request);
}

/** A repair item is the application's own. Nobody can withdraw it, it uses nobody's authority, and no thread is told. */
export function isAskedFor({ write }: WriteEffect): boolean {
  return write.repair === undefined;
}

/** Its requester, and whoever approved it, must both still hold the label. */
async function barToPeople(readers: Readers, effect: WriteEffect, label: Label): Promise<Bar> {
  const { requester, write } = effect;
  for (const person of new Set(isAskedFor(effect) ? [requester, write.approval?.by ?? requester] : [])) {
    const held = await readers.ofPerson(person, [label]);
    if (!held.ok) return held;
    if (!held.value.includes(label)) return FORBIDDEN;
  }
  return ALLOWED;
}
