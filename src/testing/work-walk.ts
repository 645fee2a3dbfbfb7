import assert from 'node:assert/strict';
import { PROPOSAL_LIFE_MS } from '../actors/actions/proposals.js';
import type { Message } from '../actors/channel.js';
import { shortId } from '../actors/routing/references.js';
import type { StepRecord } from '../persistence/history-records.js';
import type { Cast, Ties } from './life.js';
import { BYSTANDER, LIST, TASK_CALL } from './puppet-list.js';
import { puppetChannel, puppetModel, puppetSource } from './puppets.js';
import type { Strings } from './strings.js';
import type { Subject } from './subject.js';
import { CLAIM, type TaskScene } from './task-scene.js';
import type { Venue } from './venue.js';
import { Walker } from './walker.js';
import { Witness } from './witness.js';
import type { MoveName, PathStep } from './work-model.js';
import { REPLY, REQUEST, SETTLE_MS, START, type World } from './world.js';

export class WorkWalk extends Walker<MoveName, World> {
  readonly #witness: Witness;
  readonly #messages = new Map<string, Message>();
  #revision = 0;

  constructor(
    subject: Subject,
    venue: Venue,
    directory: string,
    private readonly scene?: TaskScene,
  ) {
    super(subject, venue, directory);
    this.#witness = new Witness(subject.secret, scene !== undefined);
  }

  protected cast(ties: Ties): Cast {
    const { scene, subject } = this;
    const witness = this.#witness;
    const strings: Strings = {
      ...ties,
      calls: (request) => (scene && witness.isForRequest(request) ? [TASK_CALL] : (subject.calls ?? [])),
      hasOutsider: () => witness.outsider,
      revision: () => String(this.#revision),
      onPosted: (post, text) => witness.notePost(post, text),
      onRequest: (request) => witness.noteRequest(request),
      answer: (request) => witness.answer(request) + (scene && witness.isForRequest(request) ? CLAIM : ''),
    };
    const channel = puppetChannel(this.venue.channel, strings);
    return {
      follows: () => true,
      channel: scene?.around(channel, strings) ?? channel,
      source: puppetSource(strings),
      provider: { ...puppetModel(strings), choose: scene?.choose },
      lists: () => (scene ? [LIST] : []),
      settleMs: SETTLE_MS,
    };
  }

  protected async check(world: World): Promise<void> {
    const posts = await this.venue.posts();
    this.scene?.check(posts, world);
    this.#witness.check(posts, world);
  }

  protected async checkAtRest(posts: readonly string[]): Promise<void> {
    this.#witness.checkAtRest(posts, this.life.store.receipts.list([]));
    this.scene?.checkAtRest(posts, this.life.store);
    await this.#checkSources();
  }

  /** A source that calls everything intact would let a draft outlive its evidence. */
  async #checkSources(): Promise<void> {
    for (const { clearance, evidence } of this.life.store.sessions.list([], { limit: 1 })) {
      for (const sources of this.subject.sources ?? []) {
        const counts = evidence.map((item) => sources.countIntact(clearance, [{ ...item, revision: 'never' }]));
        assert.ok(!(await Promise.all(counts)).some(Boolean), 'A source calls a revision that it never had intact.');
      }
    }
  }

  protected async make({ move, via }: PathStep, before = START): Promise<StepRecord[]> {
    const { life } = this;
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
        return this.restart(via.length > 0);
      case 'due':
        return life.proceed(() => life.pass(this.waitMs));
      default:
        return this.scene ? this.#makeOnTask(move, this.scene) : this.#cue(move);
    }
  }

  #makeOnTask(move: MoveName, scene: TaskScene): Promise<StepRecord[]> {
    const { life } = this;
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
    this.life.cue(move);
    return this.life.proceed();
  }

  async #say(move: MoveName, { said }: World): Promise<Message> {
    const input = String(said + 1);
    const text =
      move === 'command' ? 'help' : `${this.subject.question ?? 'What is new?'} ${this.#witness.mark(input)}`;
    // A Work's ID is a reference in any channel, and needs neither links nor a model that can choose.
    const [[work = ''] = []] = this.life.store.works.keys([]);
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
