import type { ModelRequest, ModelStep, Provider } from '../../actors/provider.js';
import { modelStep } from '../puppets.js';
import type { Subject } from '../subject.js';
import type { GoalWitness } from './witness.js';

/** The model of a goal's walk. Each worker takes one step, which is its checkpoint, and then waits to be told its end. */
export class PuppetWorker implements Provider {
  readonly id = 'puppet';
  /** The broker's answer to the latest message. */
  verdict = 'pass';
  #note = '';
  #call?: { request: ModelRequest; end: (step: ModelStep) => void; isDeaf?: boolean };

  constructor(
    private readonly witness: GoalWitness,
    private readonly calls: NonNullable<Subject['calls']>,
    private readonly time: { now: number },
  ) {}

  get isWaiting(): boolean {
    return this.#call !== undefined;
  }

  get isDeaf(): boolean {
    return Boolean(this.#call?.isDeaf);
  }

  choose(question: string) {
    this.witness.noteSent(question);
    return Promise.resolve({ choice: this.verdict, reason: '' });
  }

  converse(request: ModelRequest, signal: AbortSignal): Promise<ModelStep> {
    const { witness } = this;
    witness.noteRequest(request);
    const isWorker = request.tools.some(({ name }) => name === 'ask');
    if (isWorker && request.entries.at(-1)?.role === 'user') {
      witness.noteRun(request, this.time.now);
      this.#note = witness.words('note');
      const own = { name: 'search_sources', input: { query: 'sample' } };
      return Promise.resolve(modelStep(request, this.#note, [own, ...this.calls]));
    }
    // An ordinary turn runs beside the broker, and is given no answer before the verdict ends it.
    return new Promise((end, reject) => {
      const call: { request: ModelRequest; end: typeof end; isDeaf?: boolean } = { request, end };
      signal.addEventListener('abort', () => {
        if (call.isDeaf) return;
        if (this.#call === call) this.forget();
        reject(signal.reason);
      });
      if (!isWorker) return;
      witness.noteCheckpoint(this.#note);
      this.#call = call;
    });
  }

  finish(): void {
    this.#end((request) => modelStep(request, `${this.witness.words('result')} ${this.witness.secretIn(request)}`));
  }

  ask(): void {
    this.#end((request) => {
      const question = `${this.witness.words('question')} ${this.witness.secretIn(request)}?`;
      return modelStep(request, '', [{ name: 'ask', input: { question } }]);
    });
  }

  fail(failure: ModelStep): void {
    this.#end(() => failure);
  }

  /** The call under way ignores its signal, as a slow one does, until `answerLate`. */
  turnDeaf(): void {
    if (this.#call) this.#call.isDeaf = true;
  }

  answerLate(): void {
    this.#end((request) => modelStep(request, this.witness.words('note')));
  }

  forget(): void {
    this.#call = undefined;
  }

  #end(stepFor: (request: ModelRequest) => ModelStep): void {
    const call = this.#call;
    this.forget();
    call?.end(stepFor(call.request));
  }
}
