import { EventEmitter } from 'node:events';
import type { FetchFunction } from '@slack/web-api';
import { request, type Dispatcher } from 'undici';

export const TIMEOUT_MS = 15_000;

/**
 * What the SDK calls in place of `fetch`, whose web streams cost a turn more than all its commits do. It is the same
 * client underneath, and it neither retries nor follows a redirect.
 */
export const plainFetch: FetchFunction = async (url, { method = 'GET', headers, body } = {}) => {
  if (typeof body === 'object') throw new Error('Nothing is uploaded to Slack');
  const signal = new EventEmitter();
  const deadline = setTimeout(() => signal.emit('abort'), TIMEOUT_MS);
  try {
    const response = await new Promise<Dispatcher.ResponseData>((resolve, reject) => {
      // undici heeds an abort only once it is connected, which through a proxy can take minutes. It then sends nothing.
      signal.once('abort', () => reject(new Error('Slack did not answer in time')));
      request(url, { method, headers, body, signal }).then(resolve, reject);
    });
    const text = await response.body.text();
    const fields = new Map(Object.entries(response.headers).map(([name, value]) => [name, String(value)]));
    return {
      url: String(url),
      ok: response.statusCode === 200,
      status: response.statusCode,
      statusText: response.statusText,
      headers: { get: (name) => fields.get(name.toLowerCase()) ?? null, entries: () => fields.entries() },
      text: () => Promise.resolve(text),
      json: () => new Response(text).json(),
      arrayBuffer: () => new Response(text).arrayBuffer(),
    };
  } finally {
    clearTimeout(deadline);
  }
};
