// What the stand-ins for model services share: the moves that a test scripts, and the checks that both services make.

export const API_KEY = 'sk-dummy-for-tests';

/** A move may also have `cutAfter`, a count of events, and `ending`: `stall` or `drop` in place of a clean end. Its `usage` is in the service's own form. */
export const say = (text, stop = 'end_turn') => ({ blocks: [{ type: 'text', text }], stop });
export const use = (name, input = {}) => ({ blocks: [{ type: 'tool_use', name, input }], stop: 'tool_use' });
export const fail = (status, type, message = 'scripted', headers = {}) => ({
  status,
  error: { type, message },
  headers,
});

/** A script for side decisions gives an option, or a whole move. */
export const decision = (choice) =>
  typeof choice === 'string' ? say(JSON.stringify({ choice, reason: 'scripted' })) : choice;

const SIGNATURES = {
  'image/png': /^89504e470d0a1a0a/,
  'image/jpeg': /^ffd8ff/,
  'image/gif': /^47494638/,
  'image/webp': /^52494646.{8}57454250/,
};

/** Whether it is clean base64, of bytes that begin as its type should. */
export function isImage({ type, base64 }) {
  const bytes = Buffer.from(base64, 'base64');
  return bytes.toString('base64') === base64 && Boolean(SIGNATURES[type]?.test(bytes.toString('hex', 0, 12)));
}

/** Structured output takes only closed objects. */
export const isClosed = (schema) =>
  schema.additionalProperties === false && Object.keys(schema.properties).every((key) => schema.required.includes(key));

export function sendEvents(response, frames, { cutAfter, ending }) {
  const body = frames.slice(0, cutAfter).join('');
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  if (ending) response.write(body, () => ending === 'drop' && response.destroy());
  else response.end(body);
}
