// What an item says. Nothing is copied into the outbox, so it is read each time from the turn that drafted it.
import { Gate, Labelled, type Evidence } from '../../access/gate.js';
import { barsBankDetails, narrower, PUBLIC, type Clearance } from '../../access/labels.js';
import { unlessDamaged } from '../../errors.js';
import type { Item } from '../../persistence/personal-records.js';
import type { Session, Turn } from '../../persistence/session-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { GOALS } from '../../wording/goals.js';
import { ANSWER } from '../../wording/notices.js';
import { OUTBOX } from '../../wording/personal.js';
import type { Channel, Reply } from '../channel.js';
import { isReportWanted } from '../goals/trunk.js';
import { stillHolds } from '../scope/scope.js';
import type { Sources } from '../sources.js';
import { urlsShown } from '../turn/answer.js';
import { routeOf } from './conversation.js';

export interface Content {
  reply: Labelled<Reply>;
  evidence: Evidence[];
  hasBankDetails?: boolean;
}

/** Whether all that it was made from may still be read with this clearance. */
export async function holdsFor(sources: Sources, clearance: Clearance, content: Content): Promise<boolean> {
  return !(content.hasBankDetails && barsBankDetails(clearance)) && stillHolds(sources, clearance, content.evidence);
}

/** Its goal has been amended, cancelled or removed since, or a message behind it has changed. */
export function isVoid(store: ReadTables, { report, draft }: Item): boolean {
  return !unlessDamaged(() => {
    const turn = draft && store.turns.get([draft.owner, draft.turn]);
    return (!report || isReportWanted(store, report)) && (!draft || (turn?.draft !== undefined && !turn.stale));
  });
}

/** Each passage keeps the clearance that it was cut for, so that it can be looked for under another. */
export function evidenceBehind({ restsOn }: Turn, { evidence, clearance }: Session): Evidence[] {
  return evidence.slice(0, restsOn).map((one) => ({ ...one, cutFor: narrower(clearance, one.cutFor ?? clearance) }));
}

/** `team` is the channel that links to a thread of the team's. */
export function contentOf(store: ReadTables, team: Channel, item: Item): Content {
  const { kind, draft, subject, origin } = item;
  const route = routeOf(origin);
  if (!draft) {
    const markdown =
      kind === 'unchanged'
        ? OUTBOX.unchanged(subject, store.goalStates.require([subject]).value === 'blocked')
        : kind === 'unanswered' || kind === 'answer' || kind === 'result' || kind === 'question'
          ? OUTBOX.unanswered(route)
          : GOALS.failed(subject, kind);
    return { reply: new Labelled({ markdown }, [PUBLIC]), evidence: [] };
  }

  const turn = store.turns.require([draft.owner, draft.turn]);
  const session = store.sessions.require([draft.owner, turn.session]);
  const evidence = evidenceBehind(turn, session);
  const gate = new Gate(turn.draft?.labels ?? [PUBLIC]);
  const words = (turn.draft && gate.admit(turn.draft)) ?? '';
  const entries = gate.admitAll(store.transcripts.list([draft.owner, session.number])).flat();
  const link = route ? undefined : team.linkTo?.(origin);
  const sources = (turn.cited ?? []).map((name) => ({
    name,
    url: evidence.findLast(({ source }) => source === name)?.url,
  }));
  const reply: Reply = {
    markdown: [kind === 'answer' && OUTBOX.answer(route), words, link && OUTBOX.handoff(link)]
      .filter(Boolean)
      .join('\n\n'),
    knownUrls: new Set([...urlsShown(entries), ...(link ? [link] : [])]),
    footer: sources.length > 0 ? { label: ANSWER.consulted, sources } : undefined,
  };
  return { reply: new Labelled(reply, gate.clearance), evidence, hasBankDetails: session.hasBankDetails };
}
