// A proposal's rows. They are changed in its own Work's commits; another Work can only leave a lapse for it.
import type { Closing, Proposal, ProposalRef } from '../../persistence/action-records.js';
import type { ReadTables, Tables } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { blank, freeTextOf, targetOf, withoutFreeText, wordsIn } from './action.js';

export const PROPOSAL_LIFE_MS = 3 * 24 * 3_600_000;
/** It bounds a snapshot. */
export const MAX_OPEN_PROPOSALS = 50;

export function hashOf(proposal: Pick<Proposal, 'revision' | 'requester' | 'actions' | 'deciders' | 'card'>): string {
  const { revision, requester, actions, deciders, card } = proposal;
  return digest(
    JSON.stringify([revision, requester, actions, actions.flatMap(freeTextOf).map(wordsIn), deciders, card]),
  );
}

/** What its buttons carry. Anyone who sees the card can read it, so it holds only IDs. */
export function buttonsOf(work: string, { id, hash }: Proposal): string {
  return `${work} ${id} ${hash}`;
}

export function parseButtons(value: string): (ProposalRef & { hash: string }) | undefined {
  const [, work, proposal, hash] = /^(\w{1,64}) (\w{1,64}) (\w{1,64})$/.exec(value) ?? [];
  return work && proposal && hash ? { work, proposal, hash } : undefined;
}

export function lapse({ lapses }: Tables, { work, proposal }: ProposalRef, as: Closing, at: number): void {
  lapses.put([at, work, proposal], { at, work, proposal, as });
}

/** There is a newer draft for this target, in whichever Work. */
export function supersede(tables: Tables, target: string, at: number): void {
  const older = tables.drafts.get([target]);
  if (older) lapse(tables, older, 'replaced', at);
  tables.drafts.remove([target]);
}

/** Nobody was seen to ask for a confirmation's change, so it leaves a review open. The version check stops the loser. */
export function open(tables: Tables, work: string, proposal: Proposal): void {
  const { id, kind, actions, at, expiresAt } = proposal;
  const own = { work, proposal: id, kind };
  const beside: number[] = [];
  for (const [index, target] of actions.map(targetOf).entries()) {
    if (kind === 'confirmation' && tables.drafts.get([target])?.kind === 'review') {
      beside.push(index);
      continue;
    }
    supersede(tables, target, at);
    tables.drafts.put([target], own);
  }
  tables.proposals.put([work, id], beside.length > 0 ? { ...proposal, beside } : proposal);
  lapse(tables, own, 'expired', expiresAt);
}

export function isReplaced({ drafts }: ReadTables, work: string, { id, actions, beside }: Proposal): boolean {
  return actions.some((action, index) => {
    const draft = drafts.get([targetOf(action)]);
    return !beside?.includes(index) && !(draft?.work === work && draft.proposal === id);
  });
}

/** Whether its requester has a newer card, from the same thread, for everything that was on it. */
export function isRedrafted(store: ReadTables, work: string, { id, actions, requester, thread }: Proposal): boolean {
  return actions.every((action) => {
    const draft = store.drafts.get([targetOf(action)]);
    if (draft?.work !== work || draft.proposal <= id) return false;
    const newer = store.proposals.require([work, draft.proposal]);
    return (
      newer.requester === requester &&
      newer.thread.conversation === thread.conversation &&
      newer.thread.thread === thread.thread
    );
  });
}

export function close(tables: Tables, work: string, id: string, as: Closing, at: number): void {
  const proposal = tables.proposals.require([work, id]);
  tables.proposals.put([work, id], { ...proposal, closed: { as, at } });
  tables.lapses.remove([proposal.expiresAt, work, id]);
  releaseDrafts(tables, work, proposal);
}

/** A message was edited, deleted or stopped, so what it asked for is no longer asked for. */
export function withdrawProposals(tables: Tables, work: string, request: string, at: number): void {
  for (const { id, closed, request: own } of tables.proposals.list([work]))
    if (!closed && own.id === request) lapse(tables, { work, proposal: id }, 'request_changed', at);
}

/** Takes the words of these erased turns out of every action, card and report. */
export function eraseFreeText(tables: Tables, work: string, turns: readonly number[], at: number): void {
  const isErased = (turn?: number) => turn !== undefined && turns.includes(turn);
  for (const number of turns)
    tables.turns.put([work, number], { ...tables.turns.require([work, number]), erased: true });
  for (const proposal of tables.proposals.list([work]).filter(({ request }) => isErased(request.turn))) {
    // A target is made from the text.
    releaseDrafts(tables, work, proposal);
    tables.proposals.put([work, proposal.id], { ...proposal, actions: proposal.actions.map(withoutFreeText) });
    if (!proposal.closed) lapse(tables, { work, proposal: proposal.id }, 'request_changed', at);
  }
  for (const effect of tables.effects.list([work]).filter(({ request }) => isErased(request?.turn))) {
    const write = effect.write && { ...effect.write, action: withoutFreeText(effect.write.action) };
    tables.effects.put([work, effect.input, effect.key], { ...effect, write, payload: blank(effect.payload) });
  }
}

function releaseDrafts({ drafts }: Tables, work: string, { id, actions }: Proposal): void {
  for (const target of actions.map(targetOf)) {
    const draft = drafts.get([target]);
    if (draft?.work === work && draft.proposal === id) drafts.remove([target]);
  }
}
