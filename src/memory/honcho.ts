// The only file that loads Honcho's SDK. Import it lazily.
import { ConclusionsView, Honcho, HonchoError } from '@honcho-ai/sdk';
import { z } from 'zod';
import type { HonchoEntry } from '../config/memory-entry.js';

/** The one peer and the one session of each workspace. */
export const PEER = 'assistant';
export const SESSION = 'memory';

const TIMEOUT_MS = 10_000;
const PAGE = 100;
/** Honcho always finds something nearest. Past this cosine distance it would only take a document's place. */
const FARTHEST = 0.5;

const Conclusions = z.array(z.object({ id: z.string().regex(/^[\w-]+$/), content: z.string() }));
export type Conclusion = z.infer<typeof Conclusions>[number];

/** One audience's workspace. Make a new one for each job: the SDK remembers a failed first request for ever. */
export class HonchoSpace {
  readonly client: Honcho;
  readonly #conclusions: ConclusionsView;

  constructor(
    private readonly entry: HonchoEntry,
    apiKey: string,
    readonly name: string,
  ) {
    // The SDK takes from the environment whichever of the first three is left out, and would send a create three times.
    this.client = new Honcho({ baseURL: entry.url, apiKey, workspaceId: name, maxRetries: 0, timeout: TIMEOUT_MS });
    this.#conclusions = new ConclusionsView(this.client.http, name, PEER, PEER);
  }

  /** Before anything is written. A session overrides its workspace, and each feature has a switch of its own. */
  async configure() {
    const { derive, dream, summaries, peer_cards: cards } = this.entry;
    const configuration = {
      reasoning: { enabled: derive },
      dream: { enabled: dream },
      summary: { enabled: summaries },
      peerCard: { use: cards, create: cards },
    };
    await this.client.setConfiguration(configuration);
    const peer = await this.client.peer(PEER, { configuration: { observeMe: derive } });
    return { peer, session: await this.client.session(SESSION, { configuration }) };
  }

  /** Every conclusion in the workspace, whoever drew it. */
  async list(): Promise<Conclusion[]> {
    return Conclusions.parse(await (await this.client.conclusions.list({ size: PAGE })).toArray());
  }

  async create(contents: readonly string[]): Promise<Conclusion[]> {
    const made: Conclusion[] = [];
    for (let start = 0; start < contents.length; start += PAGE) {
      const page = contents.slice(start, start + PAGE).map((content) => ({ content, sessionId: SESSION }));
      made.push(...Conclusions.parse(await this.#conclusions.create(page)));
    }
    return made;
  }

  async query(text: string, limit: number): Promise<Conclusion[]> {
    return Conclusions.parse(await this.#conclusions.query(text, limit, FARTHEST));
  }

  remove(id: string): Promise<void> {
    return this.#conclusions.delete(id);
  }

  async clearCard(): Promise<void> {
    await (await this.client.peer(PEER)).setCard([]);
  }
}

/** Honcho's own message may quote what it was sent. Nothing, if there was no answer to have a status. */
export function statusOf(error: unknown): number | undefined {
  return error instanceof HonchoError && error.status > 0 ? error.status : undefined;
}
