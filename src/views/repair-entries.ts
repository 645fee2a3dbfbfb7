import { partsOf } from '../actors/repairs/wrong-answer.js';
import { shortId } from '../actors/routing/references.js';
import { REPAIR_SHELVES, type Objection } from '../persistence/repair-records.js';
import { REPAIR_FACTS as FACTS, REPAIR_HISTORY } from '../wording/repairs.js';
import type { Fact } from './change-facts.js';
import type { Happening } from './entries.js';
import { repairRow, type RepairRow } from './repair-list.js';
import { ifReadable, type Viewer } from './viewer.js';

type Line = Happening & { id: string };

/** A line for each of a Work's corrections and repair items. The Work that files an item has that item's line. */
export function repairLines(viewer: Viewer, work: string, limit?: number): Line[] {
  const { objections, shelves, repairs } = viewer.store;
  const latest = { newestFirst: true, limit };
  const items = [
    ...shelves.listIntact([REPAIR_SHELVES.of(work)], latest).map((one) => repairRow(viewer, one.work, one.at)),
    ...repairs.listIntact([work], { limit: 1 }).map(({ id, at }) => repairRow(viewer, id, at)),
  ];
  return [
    ...objections.listIntact([work], latest).map((objection) => objectionLine(viewer, work, objection)),
    ...items.map((item) => itemLine(viewer, work, item)),
  ];
}

function objectionLine(viewer: Viewer, work: string, objection: Objection): Line {
  const { at, message, asks, answer, fault, sources, repair } = objection;
  const said = (name: string, { id, author, revision }: { id: string; author: string; revision?: number }): Fact => {
    const input = ifReadable(() => viewer.store.inputs.get([work, id]));
    const by = viewer.name('person', author).name;
    if (!input || !('text' in input))
      return { name, value: REPAIR_HISTORY.said(by, input?.kind === 'deleted' && input.moved ? 'moved' : 'deleted') };
    const isEdited = input.revision > (revision ?? at * 1000);
    return { name, value: REPAIR_HISTORY.said(by, isEdited ? 'edited' : undefined), text: viewer.message(input.text) };
  };
  const parts = ifReadable(() => partsOf(viewer.store, work, answer)) ?? [];
  const isErased = !ifReadable(() => viewer.store.turns.get([work, answer.turn]))?.draft;
  const text = parts.flatMap(({ payload }) => viewer.message(payload) || []).join('\n\n') || undefined;
  const facts = [
    ...asks.map((ask) => said(FACTS.ask, ask)),
    { name: FACTS.answer, value: REPAIR_HISTORY.answer(answer.turn, isErased), text },
    said(FACTS.correction, message),
    { name: FACTS.fault, value: REPAIR_HISTORY.fault(fault) },
    ...sources.map((value) => ({ name: FACTS.sources, value })),
    ...(repair ? [{ name: FACTS.item, value: shortId(repair) }] : []),
  ];
  const author = viewer.name('person', message.author);
  const summary = REPAIR_HISTORY.objected(author.name);
  return { kind: 'objection', id: `objection ${message.id}`, at, summary, author, fault, request: message.id, facts };
}

function itemLine({ store }: Viewer, shown: string, row: RepairRow): Line {
  const { id, at, failure, work, sources, code, status, dealtWith } = row;
  const facts = [
    ...(work && work !== shown ? [{ name: FACTS.work, value: shortId(work), link: work }] : []),
    ...sources.map((value) => ({ name: FACTS.sources, value })),
    ...(code ? [{ name: FACTS.code, value: code }] : []),
    { name: FACTS.filing, value: status, link: id !== shown && store.works.has([id]) ? id : undefined },
    ...(dealtWith ? [{ name: FACTS.dealtWith, value: REPAIR_HISTORY.dealtWith(dealtWith.by.name) }] : []),
  ];
  const summary = failure ? REPAIR_HISTORY.opened(row.shortId, failure) : row.summary;
  return { kind: 'repair', id: `repair ${id}`, at, summary, repair: id, facts };
}
