// Changes to tasks, and calls of tools: those that were made, and those that were proposed.
import { evidenceOf, labelsOf } from '../actors/actions/action.js';
import type { Action, Cells, Proposal, Request } from '../persistence/action-records.js';
import { timeOf, type Change, type ProposalEntry, type TaskCells, type WriteEntry } from './handoff.js';
import type { Making, Settled } from './posts.js';
import type { OwnerSight } from './sight.js';

export async function writeEntry(making: Making, { effect, receipt }: Settled): Promise<WriteEntry | undefined> {
  const { sight } = making;
  const { write, request, requester } = effect;
  if (!write || !request || !receipt.write) return undefined;
  const [change] = await changesOf(making, [write.action], request);
  const { result, readBack, item } = receipt.write;
  return (
    change && {
      type: 'write',
      id: `write:${receipt.at}:${effect.key.replace(/.*#write/, '')}`,
      at: timeOf(receipt.at),
      requestedBy: sight.person(requester),
      approvedBy: write.approval && sight.person(write.approval.by),
      change: change.action === 'create' ? { ...change, task: item } : change,
      result,
      readBack: readBack && cellsOf(sight, readBack),
    }
  );
}

export async function proposalEntry(making: Making, proposal: Proposal): Promise<ProposalEntry | undefined> {
  const { sight } = making;
  const { kind, at, thread, requester, request, actions, deciders, card, decision, closed, expiresAt } = proposal;
  const changes = sight.rooms.has(thread.conversation) ? await changesOf(making, actions, request) : [];
  if (changes.length === 0) return undefined;
  const wasDecided = closed?.as === 'approved' || closed?.as === 'rejected';
  return {
    type: 'proposal',
    id: `proposal:${card.key}`,
    kind,
    at: timeOf(at),
    requestedBy: sight.person(requester),
    changes,
    deciders: (deciders.length > 0 ? deciders : [sight.owner]).map((account) => sight.person(account)),
    state: closed?.as ?? 'open',
    ...(closed ? { closedAt: timeOf(closed.at) } : { expiresAt: timeOf(expiresAt) }),
    decidedBy: decision && wasDecided ? sight.person(decision.by) : undefined,
  };
}

/** All of them or none, since they were put to people together. */
async function changesOf(
  { sight, grounds, work }: Making,
  actions: readonly Action[],
  request: Request,
): Promise<Change[]> {
  if (!sight.permits(labelsOf(actions)) || !(await grounds.holds(evidenceOf(actions)))) return [];
  const stands = await grounds.stands(work, request.turn);
  const written: OwnerSight['admit'] = (text) => (stands && sight.admit(text)) || undefined;
  return actions.map((action) => {
    if (action.type === 'call')
      return { action: 'call', server: action.server, tool: action.tool, arguments: written(action.arguments) };
    const { source: list, url } = action.evidence;
    const task =
      action.type === 'update'
        ? { task: action.item, title: sight.admit(action.title), before: cellsOf(sight, action.before) }
        : { title: written(action.title) };
    return { action: action.type, list, url, ...task, cells: cellsOf(sight, action.cells), note: written(action.note) };
  });
}

function cellsOf(sight: OwnerSight, cells: Partial<Cells>): TaskCells {
  return { ...cells, assignees: cells.assignees?.map((account) => sight.person(account)) };
}
