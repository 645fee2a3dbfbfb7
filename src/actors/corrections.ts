import { evidenceId } from '../access/gate.js';
import { pause, type Clock } from '../clock.js';
import type { Log } from '../log.js';
import { pendingInputs } from '../machines/work-protocol.js';
import type { CorrectionInput, WatchedAnswer } from '../persistence/input-records.js';
import { isSameThread } from '../persistence/links.js';
import type { ReadTables, Writes } from '../persistence/store.js';
import { postedParts } from './delivery/effects.js';
import type { Run } from './errands/errand.js';
import type { Supervisor } from './hosting/supervisor.js';
import type { Change } from './job.js';
import type { Look } from './source-watch.js';
import { nextInputId } from './turn/inputs.js';

/** How long an answer is put right if its sources change. */
const WATCH_MS = 48 * 3_600_000;
/** Rows read at once, so that a busy two days do not hold up an acknowledgement. */
const PAGE = 200;
/** Each new row clears more than one old one, so none pile up and an idle runtime writes nothing. */
const EXPIRED_PER_WRITE = 2;

interface CorrectionParts {
  store: ReadTables;
  supervisor: Supervisor;
  clock: Clock;
  log: Log;
}

/** Puts a turn's answer under watch, in the commit that drafts it. */
export function watchAnswer(
  { job: { work, context }, input, scope: { clearance } }: Run,
  { at, asked, evidence }: Pick<WatchedAnswer, 'at' | 'evidence'> & { asked: WatchedAnswer['about'] },
): Writes {
  return ({ watched }) => {
    if (evidence.length === 0) return;
    for (const [old, owner, answered] of watched.keys([], { limit: EXPIRED_PER_WRITE }))
      if (Number(old) < at - WATCH_MS) watched.remove([Number(old), String(owner), String(answered)]);
    const about = asked.map(({ id, revision }) => ({ id, revision }));
    watched.put([at, work, input.id], { at, work, about, evidence, clearance, input: input.id, turn: context.attempt });
  };
}

/** Looks over the passages that recent answers cited, and gives a Work one input when some have been corrected. */
export class Corrections {
  constructor(private readonly parts: CorrectionParts) {}

  async look(look: Look): Promise<void> {
    const { supervisor, log } = this.parts;
    const outdated = new Map<string, WatchedAnswer[]>();
    for await (const answer of this.#watched(look.signal)) {
      const changes = await Promise.all(
        answer.evidence.map(async (item) => {
          const present = await look.settled(answer.clearance, item.source);
          return present !== undefined && !present.includes(evidenceId(item));
        }),
      );
      if (changes.includes(true) && (answer.retry?.at ?? 0) <= this.parts.clock.now())
        outdated.set(answer.work, [...(outdated.get(answer.work) ?? []), answer]);
    }
    for (const [work, answers] of outdated) {
      await supervisor
        .change(work, () => this.#correct(work, answers))
        .catch((error: unknown) => log.error({ work, error }, 'A correction could not be queued'));
    }
  }

  async *#watched(signal: AbortSignal): AsyncGenerator<WatchedAnswer> {
    const { store, clock } = this.parts;
    for (let from: (string | number)[] = [clock.now() - WATCH_MS]; !signal.aborted;) {
      const page = store.watched.listIntact([], { from, limit: PAGE + 1 });
      yield* page.slice(0, PAGE);
      const next = page[PAGE];
      if (!next) return;
      from = [next.at, next.work, next.input];
      await pause(clock, 0, signal);
    }
  }

  /** The rows go in the commit that queues the input, so each change is taken up once. */
  #correct(work: string, outdated: readonly WatchedAnswer[]): Change | undefined {
    const { store, clock } = this.parts;
    // An answer that is still on its way has its own recheck. If it turns out to be posted, the next look finds it.
    const pending = pendingInputs(store.works.require([work]).context);
    const ready = outdated.filter(({ input }) => !pending.includes(input));
    if (ready.length === 0) return undefined;
    const all = ready.flatMap((answer) => this.#postOf(answer) ?? []);
    const last = all.at(-1);
    // One thread at a time. The next look finds the Work's others.
    const posts = all.filter(({ whose }) => last && isSameThread(whose.destination, last.whose.destination));
    const settled = ready.filter((answer) => all.every((post) => post.answer !== answer || posts.includes(post)));

    const id = nextInputId(store, work);
    const answers = posts.map(({ answer }) => answer);
    const input: CorrectionInput | undefined = last && {
      id,
      answers,
      kind: 'correction',
      at: clock.now(),
      ...last.whose,
    };
    return {
      events: input ? [{ type: 'input', input: id }] : [],
      writes(tables) {
        for (const { at, input: answered } of settled) tables.watched.remove([at, work, answered]);
        if (input) tables.inputs.put([work, id], input);
      },
    };
  }

  /** Where an answer stands, unless it was never posted, has been deleted or corrected, or is in a thread that was muted. */
  #postOf(answer: WatchedAnswer) {
    const { store } = this.parts;
    if (store.inputs.get([answer.work, answer.input])?.kind === 'deleted') return undefined;
    // Someone has put it right already, and the sources alone could only put it wrong again.
    if (store.objections.listIntact([answer.work]).some((one) => one.answer.input === answer.input)) return undefined;
    const part = postedParts(store, answer.work, answer.input).find(({ turn }) => turn === answer.turn);
    const receipt = part && store.receipts.require([answer.work, answer.input, part.key]);
    const conversation = part?.destination.conversation;
    // An answer by DM began a thread of its own.
    const thread = part && 'thread' in part.destination ? part.destination.thread : receipt?.message;
    if (!part || !conversation || !thread || receipt?.deleted || store.links.get([conversation, thread])?.muted)
      return undefined;
    return { answer, whose: { author: part.requester, destination: { conversation, thread } } };
  }
}
