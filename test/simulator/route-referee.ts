import type { Thread } from '../../src/persistence/records.js';
import type { Workspace } from '../../src/sandbox/workspace.js';
import type { Disk, Put } from './disk.js';
import { isDirect, type People, type Said } from './people.js';
import type { Readership } from './readership.js';
import { JOINED, newsIn, SEPARATED, WHICH } from './signs.js';
import type { Verdict } from './verdict.js';

/** Follows each thread from Work to Work: every move has a reason and is told, and a Work has one turn at a time. */
export class RouteReferee {
  /** Every Work that each thread has been in. */
  readonly #works = new Map<string, Set<string>>();
  /** The Works that have had a thread, as far as the store can know. */
  readonly #known = new Set<string>();
  readonly #choices = new Map<string, string[]>();
  #joins: Thread[] = [];
  readonly #separated: Thread[] = [];
  readonly #turns = new Set<{ said: Said; isLive: () => boolean }>();

  constructor(
    private readonly verdict: Verdict,
    private readonly workspace: Workspace,
    private readonly people: People,
    private readonly readership: Readership,
    private readonly disk: Disk,
  ) {}

  routed({ thread }: Said, choice: string) {
    this.#choices.set(thread, [...(this.#choices.get(thread) ?? []), choice]);
  }

  committed(puts: readonly Put[]) {
    for (const { table, key, before, json } of puts) {
      if (table !== 'links') continue;
      const { work, thread } = JSON.parse(json);
      const earlier = before && JSON.parse(before).work;
      const isKnown = this.#known.has(work);
      this.#known.add(work);
      if (earlier && earlier !== work) this.#moved({ conversation: String(key[0]), thread }, work, isKnown);
      this.#works.set(thread, (this.#works.get(thread) ?? new Set<string>()).add(work));
      this.verdict.require(!this.#isMerged(work), `the thread ${thread} was linked to a merged Work`);
    }
    for (const { table, key, json } of puts) {
      if (table !== 'works' || !json.includes('"value":"merged"')) continue;
      const isLeft = this.disk.tables.links.list([]).some(({ work }) => work === key[0]);
      this.verdict.require(!isLeft, 'a Work was merged in one commit, and its thread left for another');
    }
  }

  /** Relaxed, as docs/backups.md says: a thread that was routed in the lost stretch is a Work of its own again. */
  restored() {
    const { links, works } = this.disk.tables;
    for (const work of this.#known)
      if (!works.has([work]) && !links.list([]).some((link) => link.work === work)) this.#known.delete(work);
    const kept = this.#joins.filter(({ conversation, thread }) => links.get([conversation, thread])?.joined);
    this.verdict.count('joins lost by a restore', this.#joins.length - kept.length);
    this.#joins = kept;
  }

  /** Whether the two threads have ever been in one Work. */
  haveMet(one: string, other: string) {
    return one === other || [...(this.#works.get(one) ?? [])].some((work) => this.#works.get(other)?.has(work));
  }

  /** Returns what is to be called when the step is over. */
  turnStep(said: Said, isLive: () => boolean) {
    const work = this.disk.workOf(said);
    const rival = [...this.#turns].find((turn) => turn.isLive() && this.disk.workOf(turn.said) === work);
    this.verdict.require(!rival, `ask${said.number} and ask${rival?.said.number} had turns at once in one Work`);
    const turn = { said, isLive };
    this.#turns.add(turn);
    return () => void this.#turns.delete(turn);
  }

  atEnd() {
    const { verdict, workspace, people } = this;
    for (const { work, thread } of this.disk.tables.links.list([]))
      verdict.require(!this.#isMerged(work), `the thread ${thread} is left with a merged Work`);
    for (const { conversation, thread } of this.#joins) {
      const texts = workspace.posts(conversation, thread).map(({ text }) => text);
      const used = texts.findIndex(
        (text) => /ANSWER ask/.test(text) || newsIn(text).some(({ news }) => news === 'queued'),
      );
      const isTold = texts.slice(0, used + 1).some((text) => text.includes(JOINED) || text.includes(SEPARATED));
      verdict.require(used < 0 || isTold, `the thread ${thread} was joined to another in silence`);
    }
    for (const { conversation, thread } of this.#separated) {
      const isTold = workspace.posts(conversation, thread).some(({ text }) => text.includes(SEPARATED));
      const isJoined = this.disk.tables.links.get([conversation, thread])?.joined;
      verdict.require(!isTold || !isJoined, `the thread ${thread} was separated, and is joined again`);
    }
    for (const said of people.said) {
      if (said.refersTo && !this.haveMet(said.thread, said.refersTo.thread)) verdict.count('links that join nothing');
      if (
        said.ts === said.thread &&
        workspace.posts(said.conversation, said.thread).some(({ text }) => WHICH.test(text))
      )
        verdict.count('threads asked which');
    }
  }

  #moved(place: Thread, into: string, isJoin: boolean) {
    const { verdict, people, readership } = this;
    // A DM's threads may have been joined while the first still waited for its answer to "which one?".
    const own = people.said.filter(
      ({ conversation, thread }) => thread === place.thread || (isDirect(place) && conversation === place.conversation),
    );
    if (!isJoin) {
      verdict.require(
        own.some(({ kind }) => kind === 'separate'),
        `the thread ${place.thread} was moved for no reason`,
      );
      this.#separated.push(place);
      if (verdict.restore && this.#separated.filter(({ thread }) => thread === place.thread).length > 1)
        verdict.count('threads separated again after a restore');
      return verdict.count('threads separated');
    }
    const isIn = ({ thread }: Thread) => this.#works.get(thread)?.has(into);
    const reasons = {
      'a link': own.some(
        ({ refersTo }) =>
          refersTo && isIn(refersTo) && readership.mayHaveRead(place.conversation, refersTo.conversation),
      ),
      choice: own.some(({ thread }) => this.#choices.get(thread)?.some((choice) => into.startsWith(choice))),
      number: own.some(({ command }) => /^\d/.test(command ?? '')),
      'being a DM':
        isDirect(place) && people.said.some((said) => said.conversation === place.conversation && isIn(said)),
    };
    const reason = Object.entries(reasons).find(([, holds]) => holds)?.[0];
    verdict.require(reason, `the thread ${place.thread} was joined to another for no reason`);
    verdict.count(`joins by ${reason}`);
    if (!people.said.some((said) => said.conversation === place.conversation && isIn(said)))
      verdict.count('joins across rooms');
    if (!isDirect(place)) this.#joins.push(place);
  }

  #isMerged(work: string) {
    return this.disk.raw('works', [work])?.includes('"value":"merged"');
  }
}
