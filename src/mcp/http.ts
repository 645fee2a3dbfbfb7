// The fetch under an HTTP connection: it bounds each response, and lets a write leave only once.

/** Marks a request that must not be repeated. It is taken off before the request leaves. */
export const ONCE = 'x-threadwork-once';

type Fetch = (url: string | URL, init?: RequestInit) => Promise<Response>;

export function guardedFetch(maxBytes: number, onExcess: () => void): Fetch {
  /** Where a POST was last answered, after any redirects. A write goes straight there, since it can follow none. */
  let endpoint: string | URL | undefined;
  return async (url, init = {}) => {
    const headers = new Headers(init.headers);
    const response = await (headers.has(ONCE) ? fetch(endpoint ?? url, unrepeatable(init)) : fetch(url, init));
    if (response.ok && init.method === 'POST' && !headers.has(ONCE)) endpoint = url;
    return bounded(response, maxBytes, onExcess);
  };
}

/** The SDK posts again after a 307 or 308. So does fetch itself after a 421, unless the body is a stream. */
function unrepeatable(init: RequestInit): RequestInit {
  if (typeof init.body !== 'string') throw new TypeError('A message is sent as text');
  const body = new Blob([init.body]);
  const headers = new Headers(init.headers);
  headers.delete(ONCE);
  headers.set('content-length', String(body.size));
  return { ...init, headers, body: body.stream(), duplex: 'half', redirect: 'error' };
}

function bounded(response: Response, maxBytes: number, onExcess: () => void): Response {
  if (!response.body) return response;
  let bytes = 0;
  const meter = new TransformStream<Uint8Array, Uint8Array>({
    transform(chunk, controller) {
      bytes += chunk.length;
      if (bytes <= maxBytes) return controller.enqueue(chunk);
      controller.error(new RangeError('The response is too large'));
      onExcess();
    },
  });
  return new Response(response.body.pipeThrough(meter), response);
}
