import type { Proposal } from '../persistence/action-records.js';
import type { StepRecord } from '../persistence/history-records.js';
import { CHANGES } from '../wording/change-views.js';
import { REPAIR_HISTORY } from '../wording/repairs.js';
import { ChangeFacts } from './change-facts.js';
import type { Happening } from './entries.js';
import { ifReadable, type Viewer } from './viewer.js';

/** The lines for a write that is put on record, and for a proposal that opens, is pressed in vain, or closes. */
export class ChangeEntries {
  readonly #facts: ChangeFacts;

  constructor(
    private readonly viewer: Viewer,
    private readonly work: string,
    private readonly steps: readonly StepRecord[],
  ) {
    this.#facts = new ChangeFacts(viewer, work);
  }

  /** What a `drafted` step put on record. */
  madeIn(step: StepRecord): Happening[] {
    const { input = '', at } = step;
    const effects = this.viewer.store.effects.listIntact([this.work, input]);
    const changes = effects.filter(
      ({ key, write, proposal }) => (write ?? proposal) && this.#draftOf(input, key) === step,
    );
    const writes = changes.flatMap(({ key, write, requester, request }): Happening[] => {
      if (!write) return [];
      const approver = write.approval && this.#facts.nameOf(write.approval.by);
      const asker = write.repair ? REPAIR_HISTORY.filer : this.#facts.nameOf(requester);
      const summary = CHANGES.planned(CHANGES.subject(write.action), asker, approver);
      return [{ kind: 'write', at, summary, key, request: request?.id, facts: this.#facts.ofWrite(write, requester) }];
    });
    const opened = changes.flatMap(({ key, proposal: id }) => {
      const proposal = this.#facts.proposalNamed(id);
      if (proposal?.card.key !== key) return [];
      return [this.#line(proposal, 'opened', at, CHANGES.opened(proposal, this.#facts.deciders(proposal)))];
    });
    return [...this.#closedIn(step), ...writes, ...opened];
  }

  /** A press that does not count takes no step. Only each person's latest is kept. */
  refusedPresses(proposals: readonly Proposal[]): (Happening & { id: string })[] {
    return proposals.flatMap((proposal) =>
      Object.entries(proposal.refused).map(([by, at]) => ({
        ...this.#line(proposal, 'press_refused', at, CHANGES.pressRefused(proposal, this.#facts.nameOf(by))),
        id: `press ${proposal.id} ${by}`,
      })),
    );
  }

  #closedIn({ input = '', at }: StepRecord): Happening[] {
    const cause = ifReadable(() => this.viewer.store.inputs.get([this.work, input]));
    const proposal = this.#facts.proposalNamed(cause?.kind === 'review' ? cause.proposal : undefined);
    if (!proposal?.closed) return [];
    return [this.#line(proposal, 'closed', at, CHANGES.closed(proposal, proposal.closed.as))];
  }

  /** An input can be drafted several times. An effect belongs to the last draft before its receipt. */
  #draftOf(input: string, key: string): StepRecord | undefined {
    const own = this.steps.filter((step) => step.input === input);
    const ended = own.findIndex(({ receipts }) => receipts.includes(key));
    // Its receipt came before the first step that is shown.
    if (ended < 0 && this.viewer.store.receipts.has([this.work, input, key])) return undefined;
    return own.slice(0, ended < 0 ? undefined : ended).findLast(({ event }) => event === 'drafted');
  }

  #line(proposal: Proposal, moment: 'opened' | 'press_refused' | 'closed', at: number, summary: string): Happening {
    const facts = this.#facts.ofProposal(proposal, { opened: 0, press_refused: at, closed: Infinity }[moment]);
    return { kind: 'proposal', at, summary, revision: proposal.revision, moment, facts, request: proposal.request.id };
  }
}
