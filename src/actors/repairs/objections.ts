import type { Evidence } from '../../access/gate.js';
import { permits, type Clearance } from '../../access/labels.js';
import type { SpokenInput } from '../../persistence/input-records.js';
import type { Writes } from '../../persistence/store.js';
import { OBJECTIONS } from '../../wording/repairs.js';
import { isListEvidence } from '../actions/list-evidence.js';
import type { FeatureParts } from '../feature.js';
import { shortId } from '../routing/references.js';
import type { Sources } from '../sources.js';
import type { Diagnosis } from './diagnosis.js';
import { openRepair, repairId } from './items.js';
import { firstWrong, type WrongAnswer } from './wrong-answer.js';

export interface ObjectionParts extends FeatureParts {
  mayRemember: () => boolean;
}

/**
 * The rows of an objection, and what the thread is told of it. A message opens one item at most, whatever a later run of
 * its turn makes of it, and all who say the same of one answer share theirs.
 */
export function objectionTo(
  { store, clock, mayRemember }: ObjectionParts,
  work: string,
  { id, author, revision, destination }: SpokenInput,
  { asks, answer }: WrongAnswer,
  { fault, sources: passages, hasChanged }: Diagnosis,
): { writes: Writes; lines: string[] } {
  const [at, sources] = [clock.now(), passages.map(({ source }) => source)];
  const failure = (fault === 'stale_source' && !hasChanged) || fault === 'missed_source' ? fault : undefined;
  const due = failure && repairId(failure, firstWrong(store, work, answer.input), ...sources);
  const repair = store.objections.get([work, id])?.repair ?? due;
  // An earlier run's item may be about a source that the room has lost since.
  const named = due && due === repair ? shortId(due) : undefined;
  return {
    lines: OBJECTIONS.told({ fault, sources, hasChanged, repair: named, mayRemember: mayRemember() }),
    writes(tables) {
      tables.objections.put([work, id], {
        at,
        message: { id, author, revision },
        asks,
        answer,
        fault,
        sources,
        repair,
      });
      if (repair && failure)
        openRepair(tables, { id: repair, at, failure, works: [work], where: destination, person: author, sources });
    },
  };
}

/** The answer without the sources that have since been removed or restricted, which must look alike. */
export async function asReadable(sources: Sources, clearance: Clearance, wrong: WrongAnswer): Promise<WrongAnswer> {
  const isReadable = async (one: Evidence) =>
    isListEvidence(one)
      ? (await sources.countIntact(clearance, [one])) === 1
      : (await sources.read(clearance, one.source)).length > 0;
  const gone = new Set<string>();
  for (const one of new Map(wrong.seen.map((passage) => [passage.source, passage])).values())
    if (!(await isReadable(one))) gone.add(one.source);
  return { ...wrong, seen: wrong.seen.filter(({ source }) => !gone.has(source)) };
}

/** A stale source may have been mended already. Passages are cut for a clearance, so only the answer's own can tell. */
export async function asOfNow(
  sources: Sources,
  clearance: Clearance,
  wrong: WrongAnswer,
  diagnosis: Diagnosis,
): Promise<Diagnosis> {
  if (diagnosis.fault !== 'stale_source' || !permits(clearance, wrong.clearance)) return diagnosis;
  for (const { source } of diagnosis.sources) {
    const seen = wrong.seen.filter((one) => one.source === source);
    if ((await sources.countIntact(wrong.clearance, seen)) === seen.length) return diagnosis;
  }
  return { ...diagnosis, hasChanged: true };
}

/** A passage of each source as it is now. What names them rests on these, and so is held if one is restricted meanwhile. */
export async function groundsFor(sources: Sources, clearance: Clearance, named: Diagnosis): Promise<Evidence[]> {
  const grounds = named.sources.map(async (one) =>
    isListEvidence(one) ? [one] : (await passagesOf(sources, clearance, one.source)).slice(0, 1),
  );
  return (await Promise.all(grounds)).flat();
}

export async function passagesOf(sources: Sources, clearance: Clearance, source: string): Promise<Evidence[]> {
  const passages = await sources.read(clearance, source);
  return passages.flatMap(({ origin, labels }) => (origin ? [{ ...origin, labels }] : []));
}
