import { request } from 'undici';

/** `fetch` for a text body, without the web streams that it builds around the request. It follows no redirect. */
export async function postingFetch(url: string | URL | Request, init: RequestInit = {}): Promise<Response> {
  const { method, body, signal } = init;
  if (url instanceof Request || typeof body !== 'string') return fetch(url, init);
  const response = await request(url, { method, headers: new Headers(init.headers), body, signal });
  const headers = Object.entries(response.headers).map(([name, value]) => [name, String(value)]);
  return new Response(response.body, { status: response.statusCode, headers });
}
