import { isOwnChange } from '../../access/authority.js';
import type { Gate } from '../../access/gate.js';
import type { Action } from '../../persistence/action-records.js';
import type { Effect } from '../../persistence/effect-records.js';
import { wantsTurn, type Input, type SpokenInput } from '../../persistence/input-records.js';
import type { Writes } from '../../persistence/store.js';
import { Preparation, type Settled } from '../../tools/preparation.js';
import { changeOf } from '../../wording/actions.js';
import type { Read } from '../channel.js';
import { causeOf } from '../delivery/effects.js';
import type { Job } from '../job.js';
import { keepNames } from '../names.js';
import type { Scope } from '../scope/scope.js';
import { requestOf, stakeOf, targetOf } from './action.js';
import { claimsSuccess, doubtAbout, type ConsentParts, type Doubt } from './consent.js';
import { MAX_OPEN_PROPOSALS, open } from './proposals.js';
import { propose, type ProposingParts } from './proposing.js';
import { namesIn, writeEffect } from './rendering.js';
import { repeatsAmong, stillOpen } from './repeats.js';
import { shortfallOf, type DraftFate } from './shortfall.js';

/** A message, and the changes prepared for it. */
export interface Asked {
  job: Job;
  input: SpokenInput;
  scope: Scope;
  changes: Preparation;
  /** All that was read in order to prepare them. */
  gate: Gate;
  signal: AbortSignal;
  /** A command is its author's own exact words. A model's changes come with its draft, if it wrote one. */
  by: 'command' | { draft?: string };
}

/** Writes first, then cards. The model's draft, if it may go out, follows them. */
export interface Plan {
  effects: Effect[];
  /** All that are open, with these. */
  proposals: string[];
  writes: Writes;
  withholdsDraft: boolean;
  amend?: Settled['amend'];
}

/** Decides which prepared changes are made at once, and who must approve the rest. */
export class Planner {
  constructor(private readonly parts: ProposingParts & ConsentParts) {}

  /** A turn that runs again changes nothing more: its first run's changes are on record, and have been reported. */
  preparationFor({ work, context }: Job, input: Input): Preparation {
    if (!wantsTurn(input)) return new Preparation('not_asked');
    if (this.parts.store.effects.list([work, input.id]).some(({ request }) => request))
      return new Preparation('acted_already');
    return new Preparation(context.proposals.length >= MAX_OPEN_PROPOSALS ? 'too_many_open' : undefined);
  }

  async plan(asked: Asked): Promise<Read<Plan>> {
    const { parts } = this;
    const { job, input, scope, changes } = asked;
    const { direct, atOnce, doubt } = await this.#ownChanges(asked);
    const undecided = changes.actions.filter((action) => !direct.includes(action));
    const repeats = repeatsAmong(parts, asked, undecided);
    const fresh = undecided.filter((action) => !repeats.includes(action));
    const proposed = await propose(parts, asked, fresh, doubt);
    if (!proposed.ok) return proposed;
    const { proposals: opened, cards } = proposed.value;

    const draft = await this.#fateOfDraft(asked, undecided.length === 0 && !changes.hasFailure);
    const effects = [...atOnce, ...cards, ...stillOpen(parts.channel, asked, repeats)];
    effects.push(...shortfallOf(parts, asked, draft, effects.length === 0));
    const people = [input.author, ...opened.flatMap(({ deciders }) => deciders)];
    const names = await keepNames(parts.channel, people, scope.room);
    const writes: Writes = (tables) => {
      names(tables);
      for (const proposal of opened) open(tables, job.work, proposal);
    };
    const proposals = [...job.context.proposals, ...opened.map(({ id }) => id)];
    return { ok: true, value: { effects, proposals, writes, withholdsDraft: draft === 'withheld' } };
  }

  /** The changes that need nobody else's approval, with their writes. In any doubt, none of them is made. */
  async #ownChanges(asked: Asked): Promise<{ direct: Action[]; atOnce: Effect[]; doubt?: Doubt }> {
    const { input, changes } = asked;
    const own = changes.actions.filter((action) => isOwnChange(input.author, stakeOf(action)));
    if (own.length === 0) return { direct: [], atOnce: [] };
    const nameOf = await namesIn(this.parts.channel, [], own);
    const describe = (action: Action) => changeOf(action, nameOf);
    const doubt = await doubtAbout(this.parts, asked, own.map(describe));
    if (doubt) return { direct: [], atOnce: [], doubt };
    const atOnce = own.map((action, index) => {
      const cause = { ...causeOf(input), request: requestOf(asked, [action]) };
      return writeEffect(cause, index + 1, { action, target: targetOf(action) }, describe(action));
    });
    return { direct: own, atOnce };
  }

  /** The model wrote it as if every change would be made. Beside one that is not, it may not claim any. */
  async #fateOfDraft({ job, signal, by }: Asked, isAllDirect: boolean): Promise<DraftFate> {
    if (by === 'command' || by.draft === undefined) return 'none';
    if (isAllDirect) return 'posted';
    return (await claimsSuccess(this.parts.provider, by.draft, { ...job, signal })) ? 'withheld' : 'posted';
  }
}
