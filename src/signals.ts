/**
 * A controller that also aborts when `parent` does. Aborting it lets go of the parent.
 * Node 20 keeps an `AbortSignal.any` for ever if a listener is left on it, as SDKs do, and with it the whole request.
 */
export function following(parent?: AbortSignal): AbortController {
  const own = new AbortController();
  if (parent?.aborted) own.abort(parent.reason);
  parent?.addEventListener('abort', () => own.abort(parent.reason), { signal: own.signal });
  return own;
}
