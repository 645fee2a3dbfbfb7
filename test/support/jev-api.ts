import { onTestFinished } from 'vitest';
import { sendJson, serveOnLoopback } from '../../src/sandbox/loopback.js';
import { API_KEY, sendEvents } from './stand-in.js';

/** A move that gives this answer as it is. */
export const answer = (fields, model: unknown = 'jev-1.13') => ({ model, answer: { type: 'choice', ...fields } });

/**
 * TypeSafe AI's System One, for one question of the choice type. A script gives an option, an `answer`, a `fail`, or
 * `{ raw, ending }` for a body of its own.
 */
export class JevApi {
  choices: ReturnType<typeof describeRequest>[] = [];
  choose: (request: ReturnType<typeof describeRequest>) => unknown = ({ options }) => options[0];
  url = '';

  static async start() {
    const api = new JevApi();
    const loopback = await serveOnLoopback((request, raw, response) => api.#serve(request, raw, response));
    onTestFinished(() => loopback.close());
    api.url = `http://${loopback.host}`;
    return api;
  }

  async #serve(request, raw, response) {
    if (request.method !== 'POST' || request.url !== '/v1/systemone') return sendJson(response, { error: 'path' }, 404);
    if (request.headers.authorization !== `Bearer ${API_KEY}`) return sendJson(response, { error: 'bad key' }, 401);
    const seen = describeRequest(raw, request.headers);
    if (!seen.body.model || seen.type !== 'choice' || seen.options.length === 0) {
      return sendJson(response, { detail: 'a model and a choice with criteria are required' }, 422);
    }
    this.choices.push(seen);
    const given = await this.choose(seen);
    const move = Object(typeof given === 'string' ? certain(given, seen.options) : given);
    if (move.status) return sendJson(response, { error: move.error }, move.status, move.headers);
    if (move.raw) return sendEvents(response, [move.raw], move);
    const usage = move.usage ?? { input_tokens: 1, output_tokens: 1 };
    sendJson(response, { model: move.model, answers: { [seen.name]: move.answer }, usage });
  }
}

function certain(choice: string, options: string[]) {
  const probabilities = Object.fromEntries(options.map((option) => [option, Number(option === choice)]));
  return answer({ choice, confidence: 1, probabilities });
}

function describeRequest(raw: string, headers) {
  const body = JSON.parse(raw);
  const [name = ''] = Object.keys(body.questions);
  const { type, criteria = {} } = body.questions[name];
  return { body, headers, name, type, question: String(body.state), options: Object.keys(criteria) };
}
