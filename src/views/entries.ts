import { asideOf } from '../actors/asides.js';
import { partKey } from '../actors/effects.js';
import type { Check, Name, StepRecord } from '../persistence/history-records.js';
import type { Input, Receipt, Turn } from '../persistence/records.js';
import { HISTORY } from '../wording/views.js';
import { ifReadable, type Viewer } from './viewer.js';

/** One line of a timeline. `text` is someone's words, and is there only where text is shown. */
export type Happening = { at: number; summary: string; text?: string } & (
  | { kind: 'input'; input: string; inputKind: Input['kind']; author?: Name }
  | ({ kind: 'transition'; step: number } & Pick<StepRecord, 'event' | 'from' | 'to' | 'via' | 'order'>)
  | { kind: 'check'; check: Check }
  | { kind: 'evidence'; turn: number; evidence: Turn['evidence'] }
  | { kind: 'draft' | 'held'; turn: number }
  | { kind: 'receipt'; receipt: Receipt }
);

interface Rows {
  inputs: Input[];
  turns: Turn[];
  receipts: Receipt[];
}

/** Turns a Work's rows into lines, and remembers which rows it has had. */
export class Entries {
  readonly #shown = new Set<string>();

  constructor(
    private readonly viewer: Viewer,
    private readonly work: string,
  ) {}

  /** `wasQueued` if a step brought it in, whatever has become of it since. */
  input(input: Input, at: number, wasQueued = false): Happening {
    this.#shown.add(`input ${input.id}`);
    const author = 'author' in input ? this.viewer.name('person', input.author) : undefined;
    const text = 'text' in input ? this.viewer.message(input.text) : undefined;
    const summary = HISTORY.input(input, wasQueued, author?.name);
    return { kind: 'input', at, summary, text, input: input.id, inputKind: input.kind, author };
  }

  transition({ number, at, event, from, to, via, order }: StepRecord): Happening {
    return { kind: 'transition', at, summary: HISTORY.step(event, order), step: number, event, from, to, via, order };
  }

  check(check: Check): Happening {
    return {
      kind: 'check',
      at: check.at,
      summary: HISTORY.check(check, (labels) => this.viewer.labels(labels)),
      check,
    };
  }

  evidence({ number, at, evidence }: Turn): Happening {
    this.#shown.add(`turn ${number}`);
    return { kind: 'evidence', at, summary: HISTORY.evidence(evidence), turn: number, evidence };
  }

  draft({ number, at, draft }: Turn): Happening {
    const summary = HISTORY.draft(draft && this.viewer.labels(draft.labels));
    return { kind: 'draft', at, summary, text: this.viewer.reveal(draft), turn: number };
  }

  held({ number, draft }: Turn, at: number): Happening {
    return { kind: 'held', at, summary: HISTORY.held(Boolean(draft)), text: this.viewer.reveal(draft), turn: number };
  }

  receipt(receipt: Receipt, work = this.work): Happening {
    const { key, input, at } = receipt;
    this.#shown.add(`receipt ${key}`);
    const effect = ifReadable(() => this.viewer.store.effects.get([work, input, key]));
    // An answer's words are in its draft already.
    const notice = effect?.turn === undefined ? effect : undefined;
    const part = Number(/#(\d+)$/.exec(key)?.[1] ?? 0);
    const hasParts = part > 1 || this.viewer.store.effects.has([work, input, partKey(input, 2)]);
    const summary = HISTORY.receipt(receipt, notice, hasParts ? part : 0);
    return { kind: 'receipt', at, summary, text: this.viewer.message(notice?.payload), receipt };
  }

  /** Lines for the rows that it has not had. A deleted message has no time, and its receipt tells of it. */
  unshown({ inputs, turns, receipts }: Rows): (Happening & { id: string })[] {
    const lines = (id: string, make: () => Happening[]) =>
      this.#shown.has(id) ? [] : make().map((line, index) => ({ ...line, id: `${id} ${index}` }));
    return [
      ...inputs.flatMap((input) =>
        lines(`input ${input.id}`, () =>
          'at' in input ? [this.input(input, input.at), ...this.#noticeOf(input)] : [],
        ),
      ),
      ...turns.flatMap((turn) => lines(`turn ${turn.number}`, () => [this.evidence(turn), ...this.#endOf(turn)])),
      ...receipts.flatMap((receipt) => lines(`receipt ${receipt.key}`, () => [this.receipt(receipt)])),
    ];
  }

  /** A notice is posted by a Work of its own, and belongs in this story too: after its input, whatever the clocks say. */
  #noticeOf(input: Input): Happening[] {
    if (input.kind !== 'handled') return [];
    const aside = asideOf(input);
    return this.viewer.store.receipts
      .listIntact([aside])
      .map((receipt) => ({ ...this.receipt(receipt, aside), at: Math.max(receipt.at, input.at) }));
  }

  #endOf(turn: Turn): Happening[] {
    if (turn.outcome === 'held') return [this.held(turn, turn.at)];
    return turn.outcome === 'drafted' ? [this.draft(turn)] : [];
  }
}
