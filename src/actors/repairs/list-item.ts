import { Labelled, type Evidence } from '../../access/gate.js';
import { conversationLabel, permits, PUBLIC, union } from '../../access/labels.js';
import type { TaskCreation, WriteReceipt } from '../../persistence/action-records.js';
import type { ChoreInput } from '../../persistence/input-records.js';
import type { Repair } from '../../persistence/repair-records.js';
import { LIST_ITEM } from '../../wording/repairs.js';
import { targetOf } from '../actions/action.js';
import { listEvidence } from '../actions/list-evidence.js';
import { listsOf } from '../actions/list-sightings.js';
import { writeEffect } from '../actions/rendering.js';
import type { Read } from '../channel.js';
import { causeOf, deliver } from '../delivery/effects.js';
import type { FeatureParts } from '../feature.js';
import type { Job, Outcome } from '../job.js';
import type { ListEntry } from '../lists.js';
import { shortId } from '../routing/references.js';
import { audienceUnreadable } from '../scope/scope.js';
import { endFiling } from './items.js';
import { passagesOf } from './objections.js';

/** The turn of a filing: it words the item for the List's readers, and hands it to the write runner. */
export async function draftListItem(parts: FeatureParts, job: Job, input: ChoreInput): Promise<Outcome> {
  const { store, clock, lists, policy } = parts;
  const repair = store.repairs.require([input.about]);
  const refused = (problem?: WriteReceipt['problem']): Outcome => ({
    result: { type: 'silent' },
    writes: (tables) => endFiling(tables, repair.id, { result: 'refused', problem }, clock.now()),
  });
  const entry = lists().find(({ id }) => repair.filing?.in === 'list' && id === repair.filing.list);
  const service = listsOf(parts);
  if (!entry || !service) return refused(LIST_ITEM.notConfigured);

  const read = await service.read(entry, job.signal);
  if (!read.ok && read.why === 'gone') return refused(read.problem);
  const { waits } = job.context;
  if (!read.ok) return audienceUnreadable(read, waits);
  const details = policy().suspended
    ? ({ ok: false, why: 'offline', code: 'configuration_broken' } as const)
    : await detailsFor(parts, repair, entry);
  if (!details.ok) return audienceUnreadable(details, waits);

  const { layout } = read.value;
  const title = LIST_ITEM.title(shortId(repair.id), repair.failure);
  const { words, labels } = details.value;
  const texts = layout.columns.notes
    ? { title: new Labelled(title, [PUBLIC]), note: new Labelled(words, labels) }
    : { title: new Labelled(`${title}. ${words}`, labels) };
  const evidence = listEvidence(entry, layout);
  const action: TaskCreation = { type: 'create', list: entry.id, evidence, cells: {}, isUnique: true, ...texts };
  const write = { action, target: targetOf(action), repair: repair.id };
  const cause = { ...causeOf(input), request: { id: input.id, revision: 0 } };
  return deliver('drafted', job.work, [writeEffect(cause, 1, write, title)]);
}

/** Who spoke, and of which source, is the room's business. So nothing is named unless the List's readers may read the room. */
async function detailsFor(
  { readers, channel, sources }: FeatureParts,
  { where, person, sources: names }: Repair,
  { label }: ListEntry,
): Promise<Read<{ words: string; labels: string[] }>> {
  const bare = { ok: true as const, value: { words: LIST_ITEM.details(), labels: [PUBLIC] } };
  if (!('thread' in where)) return bare;
  const room = conversationLabel(where.conversation);
  const held = await readers.ofHolders(label, person, [room, ...sources.conversations().map(conversationLabel)]);
  if (!held.ok) return held.why === 'gone' ? bare : held;
  if (!permits(held.value, [room])) return bare;

  const named: Evidence[] = [];
  for (const name of names) {
    const [passage] = await passagesOf(sources, held.value, name);
    // This reads the file itself, since its watcher can be late.
    if (passage && (await sources.countIntact(held.value, [passage])) === 1) named.push(passage);
  }
  const profile = await channel.profile(person);
  const words = LIST_ITEM.details({
    link: channel.linkTo?.(where),
    person: profile.ok ? profile.value.name : undefined,
    sources: named.map(({ source }) => source),
  });
  return { ok: true, value: { words, labels: union([room], ...named.map(({ labels }) => labels)) } };
}
