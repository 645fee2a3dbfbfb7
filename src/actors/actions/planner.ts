import { isOwnChange } from '../../access/authority.js';
import type { Gate } from '../../access/gate.js';
import { PUBLIC, union } from '../../access/labels.js';
import type { Clock } from '../../clock.js';
import type { Action, Proposal, Request } from '../../persistence/action-records.js';
import { wantsTurn, type Effect, type Input, type SpokenInput } from '../../persistence/records.js';
import type { Writes } from '../../persistence/store.js';
import { Preparation, type Settled } from '../../tools/preparation.js';
import { CARDS, changeOf, WRITES } from '../../wording/actions.js';
import { TASKS } from '../../wording/tasks.js';
import type { Read } from '../channel.js';
import { causeOf } from '../effects.js';
import type { Job } from '../job.js';
import { isListEvidence } from '../list-evidence.js';
import { keepNames } from '../names.js';
import { doubtedSince } from '../restore/occasions.js';
import type { Scope } from '../scope.js';
import { freeTextOf, stakeOf, targetOf } from './action.js';
import { cardEffects, decidersOf, placeFor, type CardParts, type Place } from './cards.js';
import { claimsSuccess, wasAskedFor, type ConsentParts } from './consent.js';
import { hashOf, MAX_OPEN_PROPOSALS, open, PROPOSAL_LIFE_MS } from './proposals.js';
import { ingredientsOf, namesIn, renderedPost, writeEffect } from './rendering.js';
import { repeatsAmong } from './repeats.js';
import { shortfallOf, type DraftFate } from './shortfall.js';

/** After this long the requester may have changed their mind, or done it by hand. */
const LATE_MS = 3_600_000;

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

interface Group extends Pick<Proposal, 'kind' | 'actions' | 'deciders'> {
  place: Place;
}

/** Decides which prepared changes are made at once, and who must approve the rest. */
export class Planner {
  constructor(private readonly parts: CardParts & ConsentParts & { clock: Clock }) {}

  /** A turn that runs again changes nothing more: its first run's changes are on record, and have been reported. */
  preparationFor({ work, context }: Job, input: Input): Preparation {
    if (!wantsTurn(input)) return new Preparation('not_asked');
    if (this.parts.store.effects.list([work, input.id]).some(({ request }) => request))
      return new Preparation('acted_already');
    return new Preparation(context.proposals.length >= MAX_OPEN_PROPOSALS ? 'too_many_open' : undefined);
  }

  async plan(asked: Asked): Promise<Read<Plan>> {
    const { channel, clock, provider } = this.parts;
    const { job, input, scope, changes, signal, by } = asked;
    const { actions } = changes;
    const caller = { ...job, signal };
    const nameOf = await namesIn(channel, [input.author], actions);
    const own = actions.filter((action) => isOwnChange(input.author, stakeOf(action)));
    // A write leaves no mark, so one that was made and not reported before a restore cannot be looked up.
    const isInDoubt = doubtedSince(this.parts.store, job.work, input) !== undefined;
    const isLate = isInDoubt || clock.now() - input.revision / 1000 > LATE_MS;
    const described = own.map((action) => changeOf(action, nameOf));
    const isConfirmed = () => by === 'command' || wasAskedFor(this.parts, { ...job, input, scope }, described, caller);
    const direct = own.length > 0 && !isLate && (await isConfirmed()) ? own : [];

    const undecided = actions.filter((action) => !direct.includes(action));
    const repeats = repeatsAmong(this.parts, job, scope, undecided);
    const fresh = undecided.filter((action) => !repeats.includes(action));
    const unconfirmed = fresh.filter((action) => own.includes(action));
    const grouped = await this.#group(
      asked,
      fresh.filter((action) => !own.includes(action)),
    );
    if (!grouped.ok) return grouped;
    const groups = grouped.value;
    if (unconfirmed.length > 0) {
      const place = { conversation: input.destination.conversation, mention: [input.author] };
      groups.unshift({ kind: 'confirmation', actions: unconfirmed, deciders: [input.author], place });
    }
    const draft = by === 'command' ? undefined : by.draft;
    const isAllDirect = direct.length === actions.length && !changes.hasFailure;
    const withholdsDraft = draft !== undefined && !isAllDirect && (await claimsSuccess(provider, draft, caller));

    const cause = causeOf(input);
    const effects = direct.map((action, index) =>
      writeEffect(
        { ...cause, request: requestOf(asked, [action]) },
        index + 1,
        { action, target: targetOf(action) },
        described[index] ?? '',
      ),
    );
    const opened: Proposal[] = [];
    for (const group of groups) {
      const proposal = this.#proposalOf(asked, group, opened.length);
      const confirmation = isInDoubt ? CARDS.restored : isLate ? CARDS.late : CARDS.unsure;
      const lead = group.kind === 'review' ? CARDS.review(nameOf(input.author)) : confirmation;
      const onCard = await namesIn(channel, group.place.mention, actions);
      effects.push(...cardEffects(channel, cause, proposal, group.place, { lead, nameOf: onCard }));
      opened.push(proposal);
    }
    if (repeats.length > 0) {
      const about = { ...cause, request: requestOf(asked, repeats) };
      const reply = { markdown: CARDS.stillOpen(repeats), fallback: CARDS.pressToApprove };
      effects.push(...renderedPost(channel, about, 'still-open', ingredientsOf(repeats), reply));
    }
    const fate = draft === undefined ? 'none' : withholdsDraft ? 'withheld' : 'posted';
    effects.push(...this.#whatWasNotDone(asked, fate, effects.length === 0));
    const names = await keepNames(channel, [input.author, ...groups.flatMap(({ deciders }) => deciders)], scope.room);
    const writes: Writes = (tables) => {
      names(tables);
      for (const proposal of opened) open(tables, job.work, proposal);
    };
    const proposals = [...job.context.proposals, ...opened.map(({ id }) => id)];
    return { ok: true, value: { effects, proposals, writes, withholdsDraft } };
  }

  /** Changes for the same deciders share a card. */
  async #group({ job, input, scope, changes }: Asked, actions: readonly Action[]): Promise<Read<Group[]>> {
    const groups = new Map<string, Group>();
    for (const action of actions) {
      const people = await decidersOf(this.parts.channel, input.author, action);
      if (!people.ok) return people;
      const found = await placeFor(this.parts, job, scope, action, people.value);
      if (!found.ok) return found;
      const place = found.value;
      if (!place) {
        changes.fail(CARDS.noDecider(action));
        continue;
      }
      const deciders = people.value.toSorted();
      const key = JSON.stringify([deciders, place]);
      groups.set(key, { kind: 'review', deciders, place, actions: [...(groups.get(key)?.actions ?? []), action] });
    }
    return { ok: true, value: [...groups.values()] };
  }

  #proposalOf(asked: Asked, { place, ...group }: Group, index: number): Proposal {
    const { job, input, scope } = asked;
    const revision = (this.parts.store.proposals.last([job.work])?.revision ?? 0) + index + 1;
    const id = `r${String(revision).padStart(6, '0')}`;
    const card = { key: `${input.id}#card${index + 1}`, conversation: place.conversation };
    const bound = { ...group, revision, card, requester: input.author };
    const at = this.parts.clock.now();
    return {
      ...bound,
      id,
      hash: hashOf(bound),
      request: requestOf(asked, group.actions),
      thread: input.destination,
      clearance: scope.clearance,
      at,
      expiresAt: at + PROPOSAL_LIFE_MS,
      refused: {},
    };
  }

  #whatWasNotDone(asked: Asked, draft: DraftFate, isAlone: boolean): Effect[] {
    const { job, input, changes, gate } = asked;
    const lines = shortfallOf(changes, draft, isAlone);
    if (lines.length === 0) return [];
    // A refusal may name a List, a task or a tool. The rest is fixed wording.
    const { labels, evidence } = changes.refusals.size > 0 ? gate : { labels: [], evidence: [] };
    const made = { labels: union([PUBLIC], labels), evidence: evidence.filter(isListEvidence) };
    const reply = { markdown: lines.join(' '), fallback: `${WRITES.notAsAsked} ${TASKS.noLongerShown}` };
    const earlier = this.parts.store.effects.list([job.work, input.id]).filter(({ key }) => key.includes('#unmade'));
    const cause = { ...causeOf(input), request: requestOf(asked, changes.actions) };
    return renderedPost(this.parts.channel, cause, `unmade${earlier.length + 1}`, made, reply);
  }
}

function requestOf({ job, input: { id, revision } }: Asked, actions: readonly Action[]): Request {
  return {
    id,
    revision,
    turn: actions.some((action) => freeTextOf(action).length > 0) ? job.context.attempt : undefined,
  };
}
