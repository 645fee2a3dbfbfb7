/** A turn ends a dozen signals as a matter of course, and a new exception for each would take its stack. */
const ENDED = new DOMException('This operation was aborted', 'AbortError');

class Follower extends AbortController {
  readonly #parent?: AbortSignal;
  readonly #follow = () => this.abort(this.#parent?.reason);

  constructor(parent?: AbortSignal) {
    super();
    this.#parent = parent;
    parent?.addEventListener('abort', this.#follow);
    if (parent?.aborted) this.#follow();
  }

  override abort(reason: unknown = ENDED): void {
    this.#parent?.removeEventListener('abort', this.#follow);
    super.abort(reason);
  }
}

/**
 * A controller that also aborts when `parent` does. Aborting it lets go of the parent.
 * Node 20 keeps an `AbortSignal.any` for ever if a listener is left on it, as SDKs do, and with it the whole request.
 */
export function following(parent?: AbortSignal): AbortController {
  return new Follower(parent);
}
