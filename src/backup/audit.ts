// The audit trail: who asked, who could read, what it rested on, what was decided, and what came of it.
import { Labelled } from '../access/gate.js';
import { hasCode } from '../errors.js';
import { worksIn } from '../persistence/all-works.js';
import { REPAIR_SHELVES } from '../persistence/repair-records.js';
import type { ReadTables } from '../persistence/store.js';
import type { Key } from '../persistence/table.js';
import type { Viewer } from '../views/viewer.js';

export interface Period {
  since: number;
  /** Not included. */
  until: number;
}

interface Entry {
  type: string;
  /** A deleted message keeps no time. Its receipt tells of it. */
  at?: number;
  [field: string]: unknown;
}

const TIMES = new Set(['at', 'askedAt', 'dueAt', 'expiresAt', 'closedAt', 'readBackAt']);
/** A List's cells are its content, and a short text can be guessed from its digest. */
const CONTENT = new Set(['cells', 'before', 'readBack', 'digest', 'target', 'hash', 'version']);

/** One line for each record, a Work at a time. Each Work is read in one go, so its lines agree with each other. */
export function* auditLines(viewer: Viewer, { since, until }: Period): Generator<{ line: string; damaged?: string }> {
  const isShown = viewer.parts.text !== undefined;
  const replacer = (name: string, value: unknown) => {
    if (value instanceof Labelled) return { labels: value.labels, content: viewer.reveal<unknown>(value) };
    if (TIMES.has(name) && typeof value === 'number') return new Date(value).toISOString();
    return CONTENT.has(name) && !isShown ? undefined : value;
  };
  for (const work of worksIn(viewer.store)) {
    const { entries, problems } = read(viewer, work);
    const inPeriod = entries.filter(({ at }) => at !== undefined && at >= since && at < until);
    for (const { type, at, ...rest } of inPeriod.toSorted((a, b) => (a.at ?? 0) - (b.at ?? 0)))
      yield { line: JSON.stringify({ type, at, work, ...rest }, replacer) };
    for (const problem of problems) yield { line: JSON.stringify({ type: 'damaged', work, problem }), damaged: work };
  }
}

function read(viewer: Viewer, work: string): { entries: Entry[]; problems: string[] } {
  const { store } = viewer;
  const [entries, problems]: [Entry[], string[]] = [[], []];
  /** Row by row, so that a damaged one costs no other. */
  function add<V>(table: { keys(prefix: Key): Key[]; list(prefix: Key): V[] }, prefix: Key, of: (row: V) => Entry[]) {
    for (const key of table.keys(prefix)) {
      try {
        entries.push(...table.list(key).flatMap(of));
      } catch (error) {
        if (!hasCode(error, 'store_unreadable') || !(error instanceof Error)) throw error;
        problems.push(error.message);
      }
    }
  }
  const addTurns = (owner: string, goal?: string) => {
    add(store.turns, [owner], (turn) => [{ type: 'turn', goal, ...turn, ...basisOf(store, owner, turn) }]);
    add(store.steps, [owner], ({ input, checks }) =>
      checks.map(({ type, ...check }) => ({ type: 'check', of: type, goal, input, ...check })),
    );
  };

  add(store.works, [work], () => []);
  add(store.inputs, [work], (input) =>
    input.kind === 'deleted' ? [] : [{ type: 'input', ...input, authorName: viewer.name('person', input.author).name }],
  );
  add(store.choices, [work], (choice) => [{ type: 'routing', ...choice }]);
  addTurns(work);
  add(store.proposals, [work], (proposal) => {
    const { id, decision, closed } = proposal;
    return [
      { type: 'proposal', ...proposal },
      ...(decision ? [{ type: 'decision', proposal: id, ...decision }] : []),
      ...(closed ? [{ type: 'closing', proposal: id, ...closed }] : []),
    ];
  });
  add(store.effects, [work], ({ rendered, ...effect }) => {
    const at = store.receipts.listIntact([work, effect.input, effect.key])[0]?.at ?? effect.askedAt;
    return [{ type: effect.write ? 'write' : 'post', at, ...effect, evidence: rendered?.evidence }];
  });
  add(store.receipts, [work], (receipt) => [{ type: 'receipt', ...receipt }]);
  add(store.objections, [work], (objection) => [{ type: 'objection', ...objection }]);
  add(store.shelves, [REPAIR_SHELVES.of(work)], ({ work: id }) => [{ type: 'repair', ...store.repairs.require([id]) }]);
  add(store.threads, [work], ({ conversation, thread }) => {
    add(store.threadFollowUps, [conversation, thread], (id) => [
      { type: 'follow_up', ...store.followUps.require([id]) },
    ]);
    add(store.threadGoals, [conversation, thread], (id) => {
      addTurns(id, id);
      return [{ type: 'goal', ...store.goals.require([id]), state: store.goalStates.require([id]).value }];
    });
    return [];
  });
  return { entries, problems };
}

/** A turn's own row has only the passages that were new in it. */
function basisOf({ sessions }: ReadTables, owner: string, turn: { session: number; restsOn: number }) {
  const { clearance, evidence } = sessions.require([owner, turn.session]);
  return { clearance, restsOn: evidence.slice(0, turn.restsOn) };
}
