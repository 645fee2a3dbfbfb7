// The particulars of a write or a proposal. Titles, values and arguments are among them only where text is shown.
import { Labelled } from '../access/gate.js';
import { CELL_NAMES } from '../actors/actions/action.js';
import type { Action, Cells, Proposal, Write } from '../persistence/action-records.js';
import type { Receipt } from '../persistence/effect-records.js';
import { CHANGES, FACTS } from '../wording/change-views.js';
import { COLUMNS } from '../wording/tasks.js';
import { ifReadable, type Viewer } from './viewer.js';

/** `at` is left to the reader's own clock and time zone. */
export interface Fact {
  name: string;
  value?: string;
  at?: number;
  /** The Work or the goal that it names. */
  link?: string;
  /** Someone's words, where text is shown. */
  text?: string;
}

export class ChangeFacts {
  constructor(
    private readonly viewer: Viewer,
    private readonly work: string,
  ) {}

  proposalNamed(id: string | undefined): Proposal | undefined {
    return id === undefined ? undefined : ifReadable(() => this.viewer.store.proposals.get([this.work, id]));
  }

  nameOf(account: string): string {
    return this.viewer.name('person', account).name;
  }

  deciders({ deciders }: Proposal): string {
    return CHANGES.deciders(deciders.map((account) => this.nameOf(account)));
  }

  /** Where its card went. */
  place({ request, card, thread }: Proposal): string {
    const to = ifReadable(() => this.viewer.store.effects.get([this.work, request.id, card.key]))?.destination;
    if (to && 'person' in to) return CHANGES.place(this.nameOf(to.person));
    return CHANGES.place(card.conversation === thread.conversation ? undefined : card.conversation);
  }

  ofWrite({ action, approval, repair }: Write, requester: string, receipt?: Receipt): Fact[] {
    const proposal = CHANGES.proposal(this.proposalNamed(approval?.proposal)?.revision);
    const ended = receipt?.write;
    const approver = approval ? CHANGES.approval(this.nameOf(approval.by), proposal) : CHANGES.noApproval;
    const authority = [
      { name: FACTS.requester, value: this.nameOf(requester) },
      { name: FACTS.approver, value: approver },
    ];
    return present([
      ...this.#ofAction(action, ended?.item),
      { name: FACTS.readBack, value: ended?.readBack && this.#values(action, ended.readBack) },
      ...(repair ? [] : authority),
      { name: FACTS.result, value: ended && `It ${CHANGES.result(ended, receipt)}` },
      { name: FACTS.problem, value: ended?.problem },
    ]);
  }

  /** As it stood at that time. */
  ofProposal(proposal: Proposal, at: number): Fact[] {
    const { decision, closed } = proposal;
    const refused = Object.entries(proposal.refused).map(([by, then]) => ({
      name: FACTS.refused,
      value: this.nameOf(by),
      at: then,
    }));
    const since = [
      ...refused,
      ...(decision
        ? [
            {
              name: FACTS.decision,
              value: CHANGES.decision(decision.approved, this.nameOf(decision.by)),
              at: decision.at,
            },
          ]
        : []),
      ...(closed ? [{ name: FACTS.closed, value: CHANGES.closing(closed.as), at: closed.at }] : []),
    ];
    return present([
      { name: FACTS.proposal, value: CHANGES.kind(proposal) },
      ...proposal.actions.flatMap((action) => this.#ofAction(action)),
      { name: FACTS.requester, value: this.nameOf(proposal.requester) },
      { name: FACTS.deciders, value: this.deciders(proposal) },
      { name: FACTS.card, value: this.place(proposal) },
      { name: FACTS.expires, at: proposal.expiresAt },
      ...since.filter((fact) => fact.at <= at),
    ]);
  }

  #ofAction(action: Action, created?: string): Fact[] {
    const subject = CHANGES.subject(action);
    if (action.type === 'call')
      return [
        { name: FACTS.tool, value: subject },
        { name: FACTS.arguments, value: this.#words(action.arguments) },
      ];
    const asked = CELL_NAMES.filter((name) => action.cells[name] !== undefined);
    const before = action.type === 'update' ? this.#values(action, action.before, asked) : undefined;
    return [
      { name: FACTS.item, value: action.type === 'create' && created ? `${created}, ${subject}` : subject },
      { name: FACTS.title, value: this.#words(action.title) },
      {
        name: FACTS.cells,
        value: [...asked, ...(action.note ? (['notes'] as const) : [])].map((name) => COLUMNS[name]).join(', '),
      },
      { name: FACTS.before, value: before },
      { name: FACTS.after, value: this.#values(action, action.cells, asked) },
      { name: FACTS.note, value: this.#words(action.note) },
    ];
  }

  #words(text: Labelled<string> | undefined): string | undefined {
    const words = this.viewer.reveal(text);
    return words === '' ? CHANGES.erased : words;
  }

  /** Typed cells are stored bare, and carry their List's label. */
  #values(action: Action, cells: Partial<Cells>, names: readonly (keyof Cells)[] = CELL_NAMES): string | undefined {
    if (action.type === 'call') return undefined;
    const shown = {
      completed: cells.completed ? 'yes' : 'no',
      status: cells.status ?? 'none',
      due: cells.due ?? 'none',
      assignees: cells.assignees?.map((account) => this.nameOf(account)).join(', ') || 'nobody',
    };
    const text = names.map((name) => `${COLUMNS[name]}: ${shown[name]}`).join('; ');
    return this.viewer.reveal(new Labelled(text, action.evidence.labels));
  }
}

function present(facts: readonly Fact[]): Fact[] {
  return facts.filter(({ value, at }) => value || at !== undefined);
}
