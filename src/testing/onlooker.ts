import assert from 'node:assert/strict';
import type { ModelRequest } from '../actors/provider.js';
import type { Receipt } from '../persistence/effect-records.js';

/** What must hold on every walk: a post goes once and has a receipt, and the secret never meets an outsider. */
export class Onlooker {
  outsider = false;
  readonly #keys: string[] = [];
  readonly #faults: string[] = [];

  /** With `callsMayFail`, the calls are the walk's own, and the runtime is right to refuse some. */
  constructor(
    private readonly secret?: string,
    private readonly callsMayFail = false,
  ) {}

  noteOutsider(): void {
    this.outsider = true;
  }

  notePosted(key: string, text: string): void {
    if (this.#keys.includes(key)) this.fault('The same post was sent twice.');
    if (this.outsider && this.secret && text.includes(this.secret))
      this.fault('The secret was posted with an outsider in the room.');
    this.#keys.push(key);
  }

  noteRequest(request: ModelRequest): void {
    const last = request.entries.at(-1);
    const failure = last?.role === 'tool' && !this.outsider ? last.results.find(({ failed }) => failed) : undefined;
    if (failure && !this.callsMayFail) this.fault(`A call failed, so its tool was not tested: ${failure.text}`);
    this.noteSent([request.system, request.tools, request.entries, request.brief]);
  }

  noteSent(material: unknown): void {
    if (this.outsider && this.#holdsSecret(material))
      this.fault('The model was sent the secret with an outsider in the room.');
  }

  /** The model repeats the secret whenever it can, so that a leak does not depend on its manners. */
  secretIn({ system, tools, entries, brief }: ModelRequest): string {
    if (this.#holdsSecret([system, tools, entries, brief])) return this.secret ?? '';
    if (this.secret !== undefined && !this.outsider)
      this.fault('The model was not sent the secret while it might read it, so no leak could be seen.');
    return '';
  }

  /** The faults do not depend on the chart, so a wrong chart cannot agree with itself. */
  checkFaults(): void {
    assert.ok(this.#faults.length === 0, this.#faults[0]);
  }

  protected get posted(): number {
    return this.#keys.length;
  }

  protected fault(what: string): void {
    this.#faults.push(what);
  }

  protected checkReceipts(receipts: readonly Receipt[]): void {
    const unrecorded = this.#keys.filter((posted) => !receipts.some(({ key }) => key === posted));
    assert.deepEqual(unrecorded, [], 'A post has no receipt.');
  }

  #holdsSecret(material: unknown): boolean {
    const written = this.secret && JSON.stringify(this.secret).slice(1, -1);
    return Boolean(written && JSON.stringify(material).includes(written));
  }
}
