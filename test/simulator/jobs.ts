import { EventEmitter } from 'node:events';
import type { Thread } from '../../src/persistence/records.js';
import type { Disk, Put } from './disk.js';
import { idOf, type People, type Said } from './people.js';
import { isReport, newsIn, type JobNews } from './signs.js';

export interface Job extends Thread {
  id: string;
  requester: string;
  /** What it was opened for. There are two after "which one?". */
  requests: Said[];
  /** It has been opened or reopened, and has had no result, failure or cancellation since. */
  isOwed: boolean;
  /** Its report could not be posted, and that was given as the reason. */
  isExcused?: boolean;
  isCancelled?: boolean;
  /** Those whom it has put a question to. */
  asked: Set<string>;
  /** Since it was last given anything new. */
  stalls: { count: number };
  /** Each reply that was stored and each end that was posted, in order. */
  story: { news: JobNews; at: number; said?: Said; isPosted?: boolean }[];
  /** It was last directed in a stretch that a restore has lost. */
  isDoubted?: boolean;
}

/**
 * The jobs that people have been told of. A reply counts from when it is stored, since a command's may overtake the
 * queue's on its way to Slack, and either may be refused. It keeps the record, and judges nothing.
 */
export class Jobs extends EventEmitter<{ reply: [Job, JobNews, Said] }> {
  readonly all = new Map<string, Job>();
  readonly #seen = new Set<string>();

  constructor(
    private readonly people: People,
    private readonly disk: Disk,
  ) {
    super();
  }

  /** A message can become a second job, after `separate`. */
  for(request: Said) {
    return [...this.all.values()].filter(({ requests }) => requests.includes(request));
  }

  committed(puts: readonly Put[]) {
    for (const { table, key, json } of puts) {
      if (table === 'inputs' && json.includes('"separated":true'))
        for (const job of this.all.values()) job.stalls = { count: 0 };
      if (table === 'effects' && /#(?:refused|gave-up)$/.test(String(key[2]))) this.#excuse(key.slice(0, 2));
      if (table !== 'effects' && !(table === 'inputs' && json.includes('"kind":"handled"'))) continue;
      for (const { news, id } of newsIn(json).filter((one) => !isReport(one.news))) {
        const said = this.people.said.find((one) => idOf(one) === key[1]);
        const name = `${id} ${news} ${said?.number}`;
        if (!said || this.#seen.has(name)) continue;
        this.#seen.add(name);
        if (!this.all.has(id)) this.#open(id, said);
        this.emit('reply', this.all.get(id)!, news, said);
      }
    }
  }

  /** A reply that only a lost store knew of may be given afresh. */
  forget({ id }: Job, news: JobNews, said?: Said) {
    this.#seen.delete(`${id} ${news} ${said?.number}`);
  }

  #open(id: string, said: Said) {
    const { conversation, thread, author: requester } = said;
    const { about = [], separated } = JSON.parse(this.disk.raw('inputs', [this.disk.workOf(said), idOf(said)])!);
    const earlier = this.people.said.filter((one) => about.includes(idOf(one)));
    const requests = separated && earlier.some(({ deleted }) => !deleted) ? earlier : [...earlier, said];
    this.all.set(id, {
      id,
      conversation,
      thread,
      requester,
      requests,
      isOwed: false,
      asked: new Set(),
      stalls: { count: 0 },
      story: [],
    });
  }

  #excuse(input: Put['key']) {
    const job = this.all.get(JSON.parse(this.disk.raw('inputs', input) ?? '{}').goal?.slice(1, 5));
    if (job) job.isExcused = true;
  }
}
