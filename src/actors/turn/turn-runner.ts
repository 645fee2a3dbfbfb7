import { needsTurn, wantsTurn, type ChoreInput, type TurnInput } from '../../persistence/input-records.js';
import { conversationsOf } from '../../persistence/links.js';
import { following } from '../../signals.js';
import { closeProposal, type ClosingParts } from '../actions/closing.js';
import type { Read } from '../channel.js';
import type { Run } from '../errands/errand.js';
import { orphan } from '../errands/follow-up.js';
import type { Feature } from '../feature.js';
import { verdictOn } from '../goals/broker.js';
import type { AtDesk } from '../goals/desk.js';
import type { Ending, Job } from '../job.js';
import { modelTurn, type ModelTurnParts, type Start } from './model-turn.js';
import { STALLED, untilStalled } from './progress.js';
import { storeThreadHistory, type HistoryParts } from './thread-history.js';
import { reread } from './triage.js';
import { SILENT, TurnEndings } from './turn-endings.js';

export interface TurnParts extends ModelTurnParts, HistoryParts, ClosingParts {
  features: readonly Feature[];
}

/** If routing takes longer, the audience is read again before the model sees anything. */
const ROUTING_MS = 500;

/** Takes one input to its ending: reads the audience, and gives a model only what nothing else has dealt with. */
export class TurnRunner {
  readonly #endings: TurnEndings;

  constructor(private readonly parts: TurnParts) {
    this.#endings = new TurnEndings(parts);
  }

  async run(job: Job): Promise<Ending> {
    const { store, scopes, role } = this.parts;
    const input = store.inputs.require([job.work, job.input]);
    if (input.kind === 'review') return closeProposal(this.parts, job, input);
    if (input.kind === 'goal') return role.report(job, input);
    if (input.kind === 'chore') return this.#chore(job, input);
    if (!needsTurn(input)) return { result: SILENT };

    const hasHistory = await storeThreadHistory(this.parts, job, input);
    const place = await this.#destinationOf(input);
    if (!place.ok) return this.#endings.unreadable(job, place);
    const reception = wantsTurn(input) ? role.receive(job, input) : undefined;
    const elsewhere = [...this.#roomsOf(job.work), ...(reception?.rooms ?? [])];
    const mayBeStale = scopes.sinceNow();
    const read = await scopes.readForTurn({ author: input.author, destination: place.value }, job, elsewhere);
    if (!read.ok && read.why === 'gone' && input.kind === 'follow_up')
      return orphan(this.parts, job.work, input, 'gone');
    if (!read.ok) return this.#endings.unreadable(job, read);
    const start = { job, input, destination: place.value, scope: read.value, hasHistory, mayBeStale };
    if (!wantsTurn(input)) return this.#paced(start);

    const began = this.parts.clock.now();
    const early = await reception?.triage({ job, input, scope: read.value });
    if (early) return early;
    const at = { job, input: reread(store, job.work, input), scope: read.value };
    const wasSlow = this.parts.clock.now() - began > ROUTING_MS;
    return this.#brokered({ ...start, ...at, mayBeStale: () => wasSlow || mayBeStale() }, at);
  }

  /** "Now or later?" is asked beside the turn and not before it, so that an ordinary question waits only once. */
  async #brokered(start: Start, at: AtDesk): Promise<Ending> {
    const { desk, store, provider } = this.parts;
    // Part of its answer is out already, so it is too late to do anything else with it.
    if (
      !provider.choose ||
      store.receipts.list([at.job.work, at.input.id]).some(({ outcome }) => outcome !== 'withdrawn')
    )
      return this.#paced(start, at);
    const both = following(at.job.signal);
    const job = { ...at.job, signal: both.signal };
    const instead = (async () => {
      const verdict = await verdictOn(
        this.parts,
        { ...at, job },
        at.input.separated ? [] : desk.goalsFor(at),
        desk.mayQueue,
      );
      return verdict === 'pass' ? undefined : desk.act(at, verdict);
    })();
    const turn = this.#paced({ ...start, job }, at, instead);
    try {
      return await Promise.race([turn, instead.then((ending) => ending ?? turn)]);
    } finally {
      both.abort();
    }
  }

  /** A message whose turn runs out of time goes on as a goal. */
  async #paced(start: Start, at?: AtDesk, instead?: Promise<Ending | undefined>): Promise<Ending> {
    const { clock, pace, desk, log } = this.parts;
    const ending = await untilStalled(clock, pace, start.job.signal, (signal, onProgress) =>
      modelTurn(this.parts, { ...start, job: { ...start.job, signal } }, { onProgress, at, instead }),
    );
    if (ending !== STALLED) return ending;
    log.warn({ work: start.job.work }, 'A turn ran out of time');
    return at ? desk.open(at, 'stopped') : { result: { type: 'retry_later', waitMs: 0, counted: false } };
  }

  #chore(job: Job, input: ChoreInput): Promise<Ending> | Ending {
    for (const feature of this.parts.features) {
      const ending = feature.chore?.(job, input);
      if (ending) return ending;
    }
    return { result: SILENT };
  }

  async #destinationOf({ destination }: TurnInput): Promise<Read<Run['destination']>> {
    if ('thread' in destination) return { ok: true, value: destination };
    const direct = await this.parts.channel.directWith?.(destination.person);
    if (!direct?.ok) return direct ?? { ok: false, why: 'gone', code: 'no_direct_messages' };
    return { ok: true, value: { ...destination, conversation: direct.value } };
  }

  /** What a Work has heard in one room can be used in another only while its readers may read that place. */
  #roomsOf(work: string): string[] {
    const { store } = this.parts;
    const [first] = store.inputs.list([work], { limit: 1 });
    return [...conversationsOf(store, work), ...(first?.kind === 'private' ? [first.room.conversation] : [])];
  }
}
