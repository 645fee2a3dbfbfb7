/**
 * A controller that also aborts when `parent` does. Aborting it lets go of the parent.
 * Node 20 keeps an `AbortSignal.any` for ever if a listener is left on it, as SDKs do, and with it the whole request.
 */
export function following(parent?: AbortSignal): AbortController {
  const own = new AbortController();
  const abort = () => own.abort(parent?.reason);
  parent?.addEventListener('abort', abort);
  own.signal.addEventListener('abort', () => parent?.removeEventListener('abort', abort));
  if (parent?.aborted) abort();
  return own;
}
