import { onTestFinished } from 'vitest';
import { sendJson, serveOnLoopback } from '../../src/sandbox/loopback.js';

export const HONCHO_KEY = 'honcho-dummy-for-tests';

const ID = /^[a-zA-Z0-9_-]+$/;
const MESSAGES_PER_SUMMARY = 20;
const CREATED = '2027-01-01T00:00:00Z';
/** In place of embeddings: these mean the same, and share no stem. */
const SYNONYMS = { lorry: 'van', truck: 'van' };

const meaningOf = (text) => (text.toLowerCase().match(/\w{3,}/g) ?? []).map((word) => SYNONYMS[word] ?? word);
const refuse = (status, detail) => Object.assign(new Error(detail), { status });

/**
 * Honcho's routes, with a deriver, a summariser and a dreamer that act unless they are switched off. Like the real
 * ones, they work after the request that queued them has been answered.
 */
export class HonchoApi {
  url = '';
  requests: { method: string; path: string; body: string }[] = [];
  workspaces = new Map();
  /** The switches that it stores and does not obey: `reasoning`, `dream`, `summary`, `peer_card`. */
  ignores: string[] = [];
  /** A peer has one set of conclusions, whatever the workspace. */
  sharesPeers = false;
  /** Gives `down`, `hang`, or `lost` for a request that is carried out and never answered. */
  fault: (request: { method: string; path: string }) => string | undefined = () => undefined;
  #serial = 0;
  #queue: (() => void)[] = [];

  static async start() {
    const api = new HonchoApi();
    const loopback = await serveOnLoopback((request, raw, response) => api.#serve(request, raw, response));
    onTestFinished(() => loopback.close());
    api.url = `http://${loopback.host}`;
    return api;
  }

  /** The contents of each workspace's conclusions, in an order that is the same from run to run. */
  get held(): string[][] {
    const all = [...this.workspaces.values()].map(({ conclusions }) => conclusions.map(({ content }) => content));
    return all.filter((contents) => contents.length > 0).toSorted((a, b) => a[0].localeCompare(b[0]));
  }

  workspaceHolding(words) {
    return [...this.workspaces.values()].find(({ conclusions }) =>
      conclusions.some((one) => one.content.includes(words)),
    );
  }

  conclude(workspace, content, more = {}) {
    const conclusion = { id: `c${(this.#serial += 1)}`, content, level: 'explicit', created_at: CREATED };
    workspace.conclusions.push({ ...conclusion, observer_id: 'assistant', observed_id: 'assistant', ...more });
    return workspace.conclusions.at(-1);
  }

  /** What a night does: the queue is worked off, and every workspace may dream. */
  passTime() {
    for (const job of this.#queue.splice(0)) job();
    for (const workspace of this.workspaces.values()) this.#dream(workspace);
  }

  /** A message's setting wins over its session's, and that over its workspace's. With none, it is on. */
  #isOn(feature, field, ...levels) {
    const settings = levels.map((level) => level?.configuration?.[feature]?.[field]);
    return this.ignores.includes(feature) || (settings.find((one) => typeof one === 'boolean') ?? true);
  }

  #derive(workspace, session, message) {
    const isObserved = workspace.peers.get(message.peer_id)?.configuration?.observe_me !== false;
    const obeys = !this.ignores.includes('reasoning');
    if (!this.#isOn('reasoning', 'enabled', message, session, workspace) || (obeys && !isObserved)) return;
    this.conclude(workspace, `Derived: ${message.content}`, { observed_id: message.peer_id, session_id: session.id });
  }

  /** It merges what it finds into one new conclusion, and deletes the oldest. */
  #dream(workspace, session?) {
    const sources = workspace.conclusions.filter(({ level }) => level === 'explicit');
    if (sources.length > 0 && this.#isOn('peer_card', 'create', session, workspace))
      workspace.card = sources.map(({ content }) => content);
    if (sources.length === 0 || !this.#isOn('dream', 'enabled', session, workspace)) return;
    this.conclude(workspace, `Dreamed: ${sources.map(({ content }) => content).join(' ')}`, { level: 'deductive' });
    workspace.conclusions = workspace.conclusions.filter((one) => one !== sources[0]);
  }

  #serve(request, raw, response) {
    const { pathname: path, searchParams } = new URL(request.url, this.url);
    const seen = { method: request.method, path, body: raw };
    this.requests.push(seen);
    const fault = this.fault(seen);
    if (fault === 'hang') return;
    try {
      if (fault === 'down') throw refuse(500, 'down');
      if (request.headers.authorization !== `Bearer ${HONCHO_KEY}`) throw refuse(401, 'bad key');
      const answer = this.#route(seen, raw ? JSON.parse(raw) : {}, searchParams);
      if (fault === 'lost') response.destroy();
      else sendJson(response, answer ?? {});
    } catch (error) {
      sendJson(response, { detail: Object(error).message }, Object(error).status ?? 500);
    }
  }

  #route({ method, path }, body, query) {
    const upsert = (all, fresh = {}) => {
      if (!ID.test(body.id)) throw refuse(422, 'bad ID');
      if (!all.has(body.id)) all.set(body.id, { id: body.id, metadata: {}, created_at: CREATED, ...fresh });
      if (body.configuration) all.get(body.id).configuration = body.configuration;
      const { id, metadata, configuration = {}, created_at } = all.get(body.id);
      return { id, metadata, configuration, created_at, is_active: true };
    };
    if (method === 'POST' && path === '/v3/workspaces')
      return upsert(this.workspaces, { peers: new Map(), sessions: new Map(), conclusions: [] });

    const [, name, kind = '', id = '', rest = ''] =
      /^\/v3\/workspaces\/([^/]+)\/?([^/]*)\/?([^/]*)\/?(.*)/.exec(path) ?? [];
    const workspace = this.workspaces.get(name);
    const session = workspace?.sessions.get(kind === 'sessions' ? id : body.session_id);
    if (!workspace || (kind === 'sessions' && id && !session)) throw refuse(404, 'not found');
    const matching = () =>
      (this.sharesPeers ? [...this.workspaces.values()] : [workspace])
        .flatMap(({ conclusions }) => conclusions)
        .filter((one) => Object.entries(body.filters ?? {}).every(([key, value]) => one[key] === value));
    const named = ['list', 'query', 'status', ''].includes(id) ? id : ':id';

    switch ([method, kind, named, rest].filter(Boolean).join(' ')) {
      case 'PUT':
        workspace.configuration = body.configuration;
        return { id: name };
      case 'DELETE':
        if (workspace.sessions.size > 0) throw refuse(409, 'it has sessions');
        return void this.workspaces.delete(name);
      case 'POST peers':
        return upsert(workspace.peers);
      case 'GET peers :id card':
        return { peer_card: workspace.card ?? null };
      case 'PUT peers :id card':
        return { peer_card: (workspace.card = body.peer_card) };
      case 'POST sessions':
        return upsert(workspace.sessions, { messages: [] });
      case 'DELETE sessions :id':
        return void workspace.sessions.delete(id);
      case 'POST sessions :id messages':
        session.messages.push(...body.messages);
        this.#queue.push(() => {
          for (const message of body.messages) this.#derive(workspace, session, message);
          if (session.messages.length >= MESSAGES_PER_SUMMARY && this.#isOn('summary', 'enabled', session, workspace))
            session.summary = { content: `Summary: ${session.messages[0].content}`, summary_type: 'short' };
        });
        return body.messages.map((message) => ({ ...message, id: `m${(this.#serial += 1)}`, created_at: CREATED }));
      case 'GET sessions :id summaries':
        return { id, short_summary: session.summary ?? null, long_summary: null };
      case 'POST schedule_dream':
        return void this.#queue.push(() => this.#dream(workspace, session));
      case 'GET queue status': {
        const pending = this.#queue.splice(0);
        for (const job of pending) job();
        return { total_work_units: pending.length, pending_work_units: pending.length, in_progress_work_units: 0 };
      }
      case 'POST conclusions': {
        const isKnown = (one) => workspace.peers.has(one.observer_id) && workspace.sessions.has(one.session_id);
        if (!body.conclusions.every(isKnown)) throw refuse(404, 'no such peer or session');
        if (body.conclusions.length > 100) throw refuse(422, 'too many');
        return body.conclusions.map(({ content, session_id, observer_id, observed_id }) =>
          this.conclude(workspace, content, { session_id, observer_id, observed_id }),
        );
      }
      case 'POST conclusions list': {
        const [all, page, size] = [matching(), Number(query.get('page')), Number(query.get('size'))];
        const items = all.slice((page - 1) * size, page * size);
        return { items, total: all.length, page, size, pages: Math.ceil(all.length / size) };
      }
      case 'POST conclusions query': {
        const shared = ({ content }) =>
          meaningOf(content).filter((word) => meaningOf(body.query).includes(word)).length;
        const close = matching().filter((one) => shared(one) > 0);
        return close.toSorted((a, b) => shared(b) - shared(a)).slice(0, body.top_k);
      }
      case 'DELETE conclusions :id':
        if (!matching().some((one) => one.id === id)) throw refuse(404, 'not found');
        workspace.conclusions = workspace.conclusions.filter((one) => one.id !== id);
        return undefined;
      default:
        throw refuse(404, 'no such route');
    }
  }
}
