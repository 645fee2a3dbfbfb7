import assert from 'node:assert/strict';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { OWNER } from '../access/labels.js';
import type { Policy } from '../access/policy.js';
import { PROPOSAL_LIFE_MS } from '../actors/actions/proposals.js';
import type { Message } from '../actors/channel.js';
import { shortId } from '../actors/routing/references.js';
import { screenedSources, screenedTool } from '../actors/screening.js';
import type { Sources } from '../actors/sources.js';
import type { StepRecord } from '../persistence/history-records.js';
import type { Tool } from '../tools/tool.js';
import { Life, type LifeParts } from './life.js';
import type { MoveName, PathStep } from './moves.js';
import type { WorkPath } from './paths.js';
import { BYSTANDER, LIST, TASK_CALL } from './puppet-list.js';
import { CLAIM, TaskScene } from './task-scene.js';
import { slackVenue, type Venue } from './venue.js';
import { Witness } from './witness.js';
import { REPLY, REQUEST, SETTLE_MS, START, type World } from './world.js';

/** The parts to be tested, and how to bring them into a turn. */
export interface Subject {
  tools?: readonly Tool[];
  sources?: readonly Sources[];
  /** Opens a new venue for each walk. By default, Slack in the sandbox. */
  venue?: () => Venue | Promise<Venue>;
  question?: string;
  /** What the model calls in every turn, before it answers. */
  calls?: readonly { name: string; input: unknown }[];
  /** The labels that the asker holds, beside `public`, `team` and `owner`. */
  labels?: readonly string[];
  /** Words that the question or the calls bring up. The model must get them, and never once an outsider has joined. */
  secret?: string;
}

/**
 * Takes the real supervisor and a real store along a path. Rejects at the first step after which the chart, the
 * model's requests or the posts are not as they must be. Resolves with the IDs of the transitions that were taken.
 */
export async function walk(path: WorkPath, subject: Subject = {}): Promise<string[]> {
  const venue = await (subject.venue ?? slackVenue)();
  const directory = mkdtempSync(join(tmpdir(), 'threadwork-walk-'));
  try {
    const errand = path.steps[0]?.world.errand;
    const scene = errand && new TaskScene(errand, venue.author);
    // A subject's tool may have the name of a task tool, and its secret needs the asker to be alone.
    return await new Walk(scene ? { sources: subject.sources } : subject, venue, directory, scene).along(path);
  } finally {
    await venue.close?.();
    rmSync(directory, { recursive: true, force: true });
  }
}

class Walk {
  readonly #witness: Witness;
  readonly #parts: LifeParts;
  readonly #messages = new Map<string, Message>();
  #life!: Life;
  #waitMs = 0;
  #revision = 0;

  constructor(
    private readonly subject: Subject,
    private readonly venue: Venue,
    directory: string,
    private readonly scene?: TaskScene,
  ) {
    const witness = (this.#witness = new Witness(subject.secret, scene !== undefined));
    const policy = policyFor(venue.author, subject.labels ?? []);
    this.#parts = {
      directory,
      time: { now: Date.now() },
      channel: venue.channel,
      scene,
      lists: () => (scene ? [LIST] : []),
      sources: (subject.sources ?? []).map((added) => screenedSources(added, () => OWNER)),
      tools: subject.tools?.map((added) => screenedTool(added, () => OWNER)),
      policy: () => policy,
      assistantName: 'JR',
      concurrentTurns: 1,
      settleMs: SETTLE_MS,
      watchEveryMs: Infinity,
      strings: {
        calls: (request) => (scene && witness.isForRequest(request) ? [TASK_CALL] : (subject.calls ?? [])),
        hasOutsider: () => witness.outsider,
        revision: () => String(this.#revision),
        onPosted: (post, text) => witness.notePosted(post, text),
        onRequest: (request) => witness.noteRequest(request),
        answer: (request) => witness.answer(request) + (scene && witness.isForRequest(request) ? CLAIM : ''),
      },
    };
  }

  async along({ steps }: WorkPath): Promise<string[]> {
    const taken: string[] = [];
    this.#life = await Life.begin(this.#parts);
    try {
      await this.#life.runtime.start();
      for (const [index, step] of steps.entries()) {
        const via = await this.#take(step, steps[index - 1]?.world ?? START).catch((cause: unknown) => {
          const moves = steps.slice(0, index + 1).map(({ move }) => move);
          throw new Error(`After ${moves.join(', ')}: ${cause instanceof Error ? cause.message : ''}`, { cause });
        });
        taken.push(...via);
      }
      const posts = await this.venue.posts();
      this.#witness.checkAtRest(posts, this.#life.store.receipts.list([]));
      this.scene?.checkAtRest(posts, this.#life.store);
      await this.#checkSources();
      return taken;
    } finally {
      await this.#life.kill();
    }
  }

  async #take(step: PathStep, before: World): Promise<string[]> {
    const records = await this.#make(step, before);
    const via = records.flatMap((record) => record.via);
    const order = records.findLast((record) => record.order)?.order;
    this.#waitMs = order?.ms ?? this.#waitMs;
    const posts = await this.venue.posts();
    this.scene?.check(posts, step.world);
    this.#witness.check(posts, step.world);
    assert.deepEqual({ transitions: via }, { transitions: step.via });
    if (order) assert.deepEqual(order, step.world.order);
    return via;
  }

  /** A source that calls everything intact would let a draft outlive its evidence. */
  async #checkSources(): Promise<void> {
    for (const { clearance, evidence } of this.#life.store.sessions.list([], { limit: 1 })) {
      for (const sources of this.subject.sources ?? []) {
        const counts = evidence.map((item) => sources.countIntact(clearance, [{ ...item, revision: 'never' }]));
        assert.ok(!(await Promise.all(counts)).some(Boolean), 'A source calls a revision that it never had intact.');
      }
    }
  }

  async #make({ move, via }: PathStep, before: World): Promise<StepRecord[]> {
    const life = this.#life;
    const current = before.snapshot?.context.input ?? REQUEST;
    if (move.endsWith('_in_turn') || move.startsWith('kill_after_')) await life.hangOn(move);
    const say = async () => life.runtime.accept({ type: 'posted', message: await this.#say(move, before) });
    const edit = (input: string) => life.runtime.accept({ type: 'seen', message: this.#edit(input) });
    const remove = (input: string) => {
      const { id, thread } = this.#message(input);
      this.#witness.noteDeleted(input);
      return life.runtime.accept({ type: 'deleted', id, thread });
    };
    switch (move) {
      case 'ask':
      case 'ask_for_own_task':
      case 'ask_for_colleagues_task':
      case 'ask_for_no_change':
      case 'reply':
      case 'reply_again':
      case 'ask_in_new_thread':
      case 'reply_before_merge':
      case 'command':
        return life.proceed(say);
      case 'join_then_reply':
        this.#witness.noteOutsider();
        return life.proceed(say);
      case 'edit_then_reply':
        return life.proceed(() => edit(REQUEST).then(say));
      case 'delete_then_reply':
        return life.proceed(() => remove(REQUEST).then(say));
      case 'edit_in_turn':
        return life.proceed(() => edit(current));
      case 'edit_before_post':
        return life.proceed(() => edit(current).then(() => life.cue('post')));
      case 'source_changes_before_post':
        this.#revision += 1;
        return life.proceed(() => life.cue('post'));
      case 'delete_queued':
        return life.proceed(() => remove(REPLY));
      case 'delete_waiting':
      case 'delete_in_turn':
        return life.proceed(() => remove(current));
      case 'join_in_turn':
        this.#witness.noteOutsider();
        return life.proceed(() => life.runtime.audienceChanged(this.#message(REQUEST).thread.conversation));
      case 'join_before_post':
        this.#witness.noteOutsider();
        return life.proceed(() => life.cue('post'));
      case 'restart':
      case 'kill_in_turn':
      case 'kill_after_post':
      case 'kill_after_write':
        return this.#restart(via.length > 0);
      case 'due':
        return life.proceed(() => life.pass(this.#waitMs));
      default:
        return this.scene ? this.#makeOnTask(move, this.scene) : this.#cue(move);
    }
  }

  #makeOnTask(move: MoveName, scene: TaskScene): Promise<StepRecord[]> {
    const life = this.#life;
    const decide = (approves: boolean) => life.proceed(() => life.runtime.press(scene.press(scene.decider, approves)));
    switch (move) {
      case 'item_changes_before_write':
        scene.change({ assignees: [BYSTANDER] });
        return this.#cue('write');
      case 'undo_and_change_source':
        scene.change({ completed: false });
        this.#revision += 1;
        return this.#cue('post');
      case 'approve':
      case 'reject':
        return decide(move === 'approve');
      case 'item_changes_then_approve':
        scene.change({ due: '2030-01-01' });
        return decide(true);
      case 'join_then_approve':
        this.#witness.noteOutsider();
        scene.spoil();
        return decide(true);
      case 'bystander_approves':
        return life.attempt(() => life.runtime.press(scene.press(BYSTANDER, true)));
      case 'edit_while_open':
        scene.spoil();
        return life.proceed(() => life.runtime.accept({ type: 'seen', message: this.#edit(REQUEST) }));
      case 'expire':
        return life.proceed(() => life.pass(PROPOSAL_LIFE_MS));
      default:
        return this.#cue(move);
    }
  }

  #cue(move: MoveName): Promise<StepRecord[]> {
    this.#life.cue(move);
    return this.#life.proceed();
  }

  async #restart(takesStep: boolean): Promise<StepRecord[]> {
    await this.#life.kill();
    const life = (this.#life = await Life.begin(this.#parts));
    if (takesStep) return life.proceed(() => life.runtime.start());
    await life.runtime.start();
    return [];
  }

  async #say(move: MoveName, { said }: World): Promise<Message> {
    const input = String(said + 1);
    const text =
      move === 'command' ? 'help' : `${this.subject.question ?? 'What is new?'} ${this.#witness.mark(input)}`;
    // A Work's ID is a reference in any channel, and needs neither links nor a model that can choose.
    const [[work = ''] = []] = this.#life.store.works.keys([]);
    const message = await (move === 'ask_in_new_thread'
      ? this.venue.say(`${text} ${shortId(String(work))}`)
      : this.venue.say(text, this.#messages.get(String(said))?.thread));
    this.#witness.noteThread(input, message.thread);
    this.#messages.set(input, message);
    return message;
  }

  #edit(input: string): Message {
    const { text, words, revision, ...rest } = this.#message(input);
    const mark = this.#witness.mark(input);
    const marked = (old: string) => old.replace(/ref\dv\d+/, mark);
    const message = { ...rest, text: marked(text), words: marked(words), revision: revision + 1 };
    this.#messages.set(input, message);
    return message;
  }

  #message(input: string): Message {
    return this.#messages.get(input) ?? assert.fail(`Message ${input} has not been sent`);
  }
}

function policyFor(account: string, labels: readonly string[]): Policy {
  const owner = { name: 'asker', account, team: false };
  return {
    owner,
    people: [owner],
    keepers: new Map([OWNER, ...labels].map((label) => [label, [owner]])),
    bankDetails: OWNER,
    trustedApps: [],
    directMessages: { allow: [owner] },
  };
}
