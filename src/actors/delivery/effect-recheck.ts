import { permits, PUBLIC, type Clearance } from '../../access/labels.js';
import type { Proposal } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/effect-records.js';
import { needsTurn } from '../../persistence/input-records.js';
import type { ReadTables } from '../../persistence/store.js';
import { stillStands } from '../actions/action.js';
import type { Read } from '../channel.js';
import { isStillWanted } from '../follow-ups/standing.js';
import { isReportWanted } from '../goals/trunk.js';
import type { Job } from '../job.js';
import type { Scopes } from '../scope/scope.js';

interface RecheckParts {
  store: ReadTables;
  scopes: Scopes;
}

/** The clearance that the effect may be sent under now: none, if what it was drafted from has changed. */
export async function clearanceToSend(parts: RecheckParts, job: Job, effect: Effect): Promise<Read<Clearance>> {
  const { work } = job;
  const { store, scopes } = parts;
  const { turn: number, payload } = effect;
  const { conversation } = effect.destination;
  if (effect.rendered && conversation) return recheckRendered(parts, job, effect, conversation);
  if (number === undefined || conversation === undefined) return { ok: true, value: [PUBLIC] };
  const isWanted = () => {
    const input = store.inputs.require([work, effect.input]);
    if (store.turns.require([work, number]).stale) return false;
    if (input.kind === 'follow_up') return isStillWanted(store, input);
    return input.kind === 'goal' ? isReportWanted(store, input) : needsTurn(input);
  };
  if (!isWanted()) return { ok: true, value: [] };
  const { clearance, evidence } = store.sessions.require([work, store.turns.require([work, number]).session]);
  const holds = await scopes.recheck(
    { author: effect.requester, destination: { conversation } },
    { clearance, evidence, labels: payload.labels },
    job,
  );
  // An edit may have been committed while the audience was being read.
  return holds.ok ? { ok: true, value: holds.value && isWanted() ? clearance : [] } : holds;
}

/** The application's own text needs its labels and no more. A card also needs its request to stand. */
async function recheckRendered(
  parts: RecheckParts,
  job: Job,
  effect: Effect,
  conversation: string,
): Promise<Read<Clearance>> {
  const { store, scopes } = parts;
  const { payload, rendered, request, requester: author } = effect;
  const made = { labels: payload.labels, evidence: rendered?.evidence ?? [] };
  if (permits([PUBLIC], made.labels) && made.evidence.length === 0) return { ok: true, value: [PUBLIC] };
  const read = await scopes.clearanceFor({ author, destination: { conversation } }, made, job);
  const mustStand = cardOf(store, job.work, effect) !== undefined || request?.turn !== undefined;
  return read.ok && request && mustStand && !stillStands(store, job.work, request) ? { ok: true, value: [] } : read;
}

/** The proposal, if this effect is its card. */
export function cardOf(store: ReadTables, work: string, { key, proposal: id }: Effect): Proposal | undefined {
  const proposal = id === undefined ? undefined : store.proposals.require([work, id]);
  return proposal?.card.key === key ? proposal : undefined;
}
