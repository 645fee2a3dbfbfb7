import { Labelled } from '../access/gate.js';
import { PUBLIC } from '../access/labels.js';
import { partKey } from '../actors/delivery/effects.js';
import { asideOf } from '../actors/intake/asides.js';
import type { WriteReceipt } from '../persistence/action-records.js';
import type { Effect, Receipt } from '../persistence/effect-records.js';
import type { Check, Name, StepRecord } from '../persistence/history-records.js';
import type { GoalInput, Input } from '../persistence/input-records.js';
import type { Fault } from '../persistence/repair-records.js';
import type { ChoiceReceipt } from '../persistence/routing-records.js';
import type { Turn } from '../persistence/session-records.js';
import { CHANGES } from '../wording/change-views.js';
import { settledBy } from '../wording/operations.js';
import { ROUTING_HISTORY } from '../wording/routing-views.js';
import { HISTORY } from '../wording/views.js';
import { ChangeFacts, type Fact } from './change-facts.js';
import { choiceEntry, goalFact, movedFacts } from './routing-entries.js';
import { ifReadable, type Viewer } from './viewer.js';

/**
 * One line of a timeline. `text` is someone's words, and is there only where text is shown.
 * `facts` are its particulars, and `request` is the input that a write, a proposal or a turn was for.
 */
export type Happening = { at: number; summary: string; text?: string; facts?: Fact[]; request?: string } & (
  | { kind: 'input'; input: string; inputKind: Input['kind']; author?: Name }
  | ({ kind: 'transition'; step: number } & Pick<StepRecord, 'event' | 'from' | 'to' | 'via' | 'order'>)
  | { kind: 'check'; check: Check }
  | { kind: 'evidence'; turn: number; evidence: Turn['evidence'] }
  | { kind: 'draft' | 'held'; turn: number }
  | { kind: 'write'; key: string }
  | { kind: 'proposal'; revision: number; moment: 'opened' | 'press_refused' | 'closed' }
  | { kind: 'receipt'; receipt: Receipt }
  | ({ kind: 'choice'; candidates: string[] } & Pick<ChoiceReceipt, 'by' | 'choice' | 'read'>)
  | { kind: 'goal'; goal: string; report?: GoalInput['report'] }
  /** A person's correction of an answer. */
  | { kind: 'objection'; author: Name; fault: Fault }
  | { kind: 'repair'; repair: string }
  /** A receipt that only keeps track of a message whose thread has changed Works. */
  | { kind: 'move'; input: string }
);

interface Rows {
  inputs: Input[];
  turns: Turn[];
  receipts: Receipt[];
  choices: ChoiceReceipt[];
}

/** Turns a Work's rows into lines, and remembers which rows it has had. */
export class Entries {
  readonly #shown = new Set<string>();
  readonly #facts: ChangeFacts;

  constructor(
    private readonly viewer: Viewer,
    private readonly work: string,
  ) {
    this.#facts = new ChangeFacts(viewer, work);
  }

  /** `wasQueued` if a step brought it in, whatever has become of it since. */
  input(input: Input, at: number, wasQueued = false): Happening {
    this.#shown.add(`input ${input.id}`);
    const author = 'author' in input ? this.viewer.name('person', input.author) : undefined;
    const text = 'text' in input ? this.viewer.message(input.text, input.destination) : undefined;
    if (input.kind === 'review') {
      const proposal = CHANGES.proposal(this.#facts.proposalNamed(input.proposal)?.revision);
      const summary = HISTORY.review(input.as, proposal, author?.name);
      return { kind: 'input', at, summary, input: input.id, inputKind: input.kind, author };
    }
    const summary = HISTORY.input(input, wasQueued, author?.name);
    const facts = this.#whereItLeads(input);
    return { kind: 'input', at, summary, text, facts, input: input.id, inputKind: input.kind, author };
  }

  #whereItLeads(input: Input): Fact[] | undefined {
    if (input.kind === 'goal') return [goalFact(input.goal)];
    return input.kind === 'deleted' && input.moved ? movedFacts(this.viewer, this.work, input.id) : undefined;
  }

  choice(receipt: ChoiceReceipt): Happening {
    this.#shown.add(`choice ${receipt.input}`);
    return choiceEntry(this.viewer, this.work, receipt);
  }

  transition({ number, at, event, from, to, via, order }: StepRecord, summary: string): Happening {
    return {
      kind: 'transition',
      at,
      summary,
      step: number,
      event,
      from,
      to,
      via,
      order,
    };
  }

  check(check: Check): Happening {
    return {
      kind: 'check',
      at: check.at,
      summary: HISTORY.check(check, (labels) => this.viewer.labels(labels)),
      check,
    };
  }

  evidence({ number, at, evidence, input }: Turn): Happening {
    this.#shown.add(`turn ${number}`);
    return { kind: 'evidence', at, summary: HISTORY.evidence(evidence), turn: number, evidence, request: input };
  }

  draft({ number, at, draft }: Turn): Happening {
    const summary = HISTORY.draft(draft && this.viewer.labels(draft.labels));
    return { kind: 'draft', at, summary, text: this.viewer.reveal(draft), turn: number };
  }

  held({ number, draft }: Turn, at: number): Happening {
    return { kind: 'held', at, summary: HISTORY.held(Boolean(draft)), text: this.viewer.reveal(draft), turn: number };
  }

  /** The model wrote as if a change had been made that had not, so its draft never became an effect. */
  withheld({ number, at, draft }: Turn): Happening {
    return { kind: 'held', at, summary: HISTORY.withheld, text: this.viewer.reveal(draft), turn: number };
  }

  isWithheld({ outcome, session }: Turn): boolean {
    const retired = () => this.viewer.store.sessions.get([this.work, session])?.retired;
    return outcome === 'held' && ifReadable(retired) === 'answer_not_posted';
  }

  /** With `isNarrowed`, the audience had lost a label that the effect needed. */
  receipt(receipt: Receipt, { work = this.work, isNarrowed = false } = {}): Happening {
    const { key, input, at } = receipt;
    this.#shown.add(`receipt ${key}`);
    const move = ROUTING_HISTORY.receipts.get(receipt.reason ?? '');
    if (move) return { kind: 'move', at, summary: move, input };
    const effect = ifReadable(() => this.viewer.store.effects.get([work, input, key]));
    if (receipt.write) return this.#writeReceipt(receipt, receipt.write, effect);
    // An answer's words are in its draft already.
    const notice = effect?.turn === undefined ? effect : undefined;
    const part = Number(/#(\d+)$/.exec(key)?.[1] ?? 0);
    const hasParts = part > 1 || this.viewer.store.effects.has([work, input, partKey(input, 2)]);
    const what = notice ? this.#whatIs(notice) : HISTORY.answer(hasParts ? part : 0);
    const fallback = isNarrowed && receipt.outcome === 'sent' ? notice?.rendered?.fallback : undefined;
    const posted = fallback ? new Labelled(fallback, [PUBLIC]) : notice?.payload;
    const summary = HISTORY.receipt(receipt, what, Boolean(fallback)) + this.#byHand(receipt);
    return { kind: 'receipt', at, summary, text: this.viewer.message(posted, effect?.destination), receipt };
  }

  #byHand({ settled }: Receipt): string {
    return settled ? settledBy(this.viewer.name('person', settled.by).name, settled.as) : '';
  }

  #whatIs(effect: Effect): string {
    const proposal = this.#facts.proposalNamed(effect.proposal);
    if (!proposal) return HISTORY.post(effect);
    return effect.key === proposal.card.key
      ? CHANGES.card(proposal, this.#facts.place(proposal))
      : CHANGES.cardSent(proposal);
  }

  #writeReceipt(receipt: Receipt, ended: WriteReceipt, effect: Effect | undefined): Happening {
    const { write } = effect ?? {};
    return {
      kind: 'receipt',
      at: receipt.at,
      summary:
        CHANGES.ended(CHANGES.result(ended, receipt), write && CHANGES.subject(write.action)) + this.#byHand(receipt),
      facts: effect && write && this.#facts.ofWrite(write, effect.requester, receipt),
      request: effect?.request?.id,
      // The read-back is a List's content, so it is among the facts or nowhere.
      receipt: { ...receipt, write: { ...ended, readBack: undefined } },
    };
  }

  /** Lines for the rows that it has not had. A deleted message has no time, and its receipt tells of it. */
  unshown({ inputs, turns, receipts, choices }: Rows): (Happening & { id: string })[] {
    const lines = (id: string, make: () => Happening[]) =>
      this.#shown.has(id) ? [] : make().map((line, index) => ({ ...line, id: `${id} ${index}` }));
    return [
      ...inputs.flatMap((input) =>
        lines(`input ${input.id}`, () =>
          'at' in input ? [this.input(input, input.at), ...this.#noticeOf(input)] : [],
        ),
      ),
      ...choices.flatMap((choice) => lines(`choice ${choice.input}`, () => [this.choice(choice)])),
      ...turns.flatMap((turn) => lines(`turn ${turn.number}`, () => [this.evidence(turn), ...this.#endOf(turn)])),
      ...receipts.flatMap((receipt) => lines(`receipt ${receipt.key}`, () => [this.receipt(receipt)])),
    ];
  }

  /** A notice is posted by a Work of its own, and belongs in this story too: after its input, whatever the clocks say. */
  #noticeOf(input: Input): Happening[] {
    if (input.kind !== 'handled') return [];
    const aside = asideOf(input);
    return this.viewer.store.receipts
      .listIntact([aside, input.id])
      .map((receipt) => ({ ...this.receipt(receipt, { work: aside }), at: Math.max(receipt.at, input.at) }));
  }

  #endOf(turn: Turn): Happening[] {
    if (this.isWithheld(turn)) return [this.withheld(turn)];
    if (turn.outcome === 'held') return [this.held(turn, turn.at)];
    return turn.outcome === 'drafted' ? [this.draft(turn)] : [];
  }
}
