import { serveOnLoopback } from '../../src/sandbox/loopback.js';

export const ANSWER =
  'The main hall seats **220** at tables, and the side room is free for check-in and coats. The loading dock on Rope ' +
  'Street opens at noon and takes one van at a time. The date is only held, and nothing is signed.\n\nSources: docs/venue.md';

const [ANSWERING, PASSING, NEW] = [ANSWER, choice('pass'), choice('new')].map(streamOf);

/** The Messages API with no delay and no parsing, so that it takes as little of the machine as it can. */
export async function instantModel() {
  const model = { calls: 0, onRequest: (_body: string) => {} };
  const loopback = await serveOnLoopback((_, body, response) => {
    model.calls += 1;
    model.onRequest(body);
    const isChoice = body.includes('"output_config"');
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.end(isChoice ? (body.includes('"enum":["pass"') ? PASSING : NEW) : ANSWERING);
  });
  const env = { ANTHROPIC_API_KEY: 'sk-dummy-for-benchmarks', ANTHROPIC_BASE_URL: `http://${loopback.host}` };
  return Object.assign(model, { env, close: () => loopback.close() });
}

function choice(option: string): string {
  return JSON.stringify({ choice: option, reason: 'An ordinary question.' });
}

function streamOf(text: string): string {
  const usage = { input_tokens: 1, output_tokens: 1 };
  const message = { id: 'msg_1', type: 'message', role: 'assistant', model: 'instant', content: [], usage };
  return [
    { type: 'message_start', message },
    { type: 'content_block_start', index: 0, content_block: { type: 'text', text: '' } },
    { type: 'content_block_delta', index: 0, delta: { type: 'text_delta', text } },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: { stop_reason: 'end_turn' }, usage },
    { type: 'message_stop' },
  ]
    .map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`)
    .join('');
}
