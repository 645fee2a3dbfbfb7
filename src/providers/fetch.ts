import { request, type Dispatcher } from 'undici';

/** `fetch` for a text body, without the web streams that it builds around the request. Anything unusual is left to it. */
export async function postingFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const { method, body, signal } = init;
  if (url instanceof Request || typeof body !== 'string') return fetch(url, init);
  const { statusCode: status, ...response } = await new Promise<Dispatcher.ResponseData>((resolve, reject) => {
    // undici heeds an abort only once it is connected.
    const abort = () => reject(signal?.reason);
    signal?.addEventListener('abort', abort);
    void request(url, { method, headers: new Headers(init.headers), body, signal })
      .then(resolve, reject)
      .finally(() => signal?.removeEventListener('abort', abort));
  });
  if (status >= 300 && status < 400) return response.body.dump().then(() => fetch(url, init));
  const headers = Object.entries(response.headers).map(([name, value]) => [name, String(value)]);
  return new Response(response.body, { status, headers });
}
