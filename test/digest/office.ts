import { join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { Labelled } from '../../src/access/gate.js';
import { permits } from '../../src/access/labels.js';
import { Digests } from '../../src/actors/digest/digests.js';
import { joinActors } from '../../src/actors/runtime.js';
import { Meter } from '../../src/actors/spend/meter.js';
import { DEFAULT_PACE } from '../../src/actors/turn/progress.js';
import { openConfig } from '../../src/config/config.js';
import { DigestEntry } from '../../src/config/digest-entry.js';
import { ModelEntry } from '../../src/config/model-entry.js';
import { isAtRest } from '../../src/machines/work-protocol.js';
import { openStore } from '../../src/persistence/lmdb.js';
import { compose } from '../../src/slack/compose.js';
import { Library } from '../../src/sources/library.js';
import { ManualClock, memoryLog, tempDir } from '../support/basics.js';

export const HOUR = 3_600_000;
export const DAY = 24 * HOUR;

const ok = <T>(value: T) => ({ ok: true as const, value });
const person = (account) => ({ name: account, account, team: false });
const call = (name, input) => ({
  type: 'tool_calls',
  entry: { role: 'assistant', text: '', calls: [{ id: name, name, input }] },
});

/** Fran is the owner, and does not hold `staffing`. */
const POLICY = {
  people: ['fran', 'tess'].map(person),
  owner: person('fran'),
  keepers: new Map([
    ['owner', [person('fran')]],
    ['staffing', [person('tess')]],
  ]),
  bankDetails: 'owner',
  trustedApps: [],
  directMessages: { allow: 'team' as const },
};

/**
 * What it does is in the question: `decline`, `overload`, `unsure` (a gap that quotes its passages), `wrong` (it notes a
 * correction) or `research` (a goal, whose worker can also `enquire`).
 */
function converse({ brief: { question, passages }, entries, tools }) {
  const isFirst = entries.at(-1).role === 'user';
  const has = (tool) => tools.some(({ name }) => name === tool);
  if (isFirst && question.includes('research') && has('defer')) return call('defer', {});
  if (isFirst && question.includes('enquire')) return call('ask', { question: 'Which city?' });
  if (isFirst && question.includes('wrong') && has('note_correction'))
    return call('note_correction', { cause: 'unsourced' });
  if (question.includes('decline')) return { type: 'declined' };
  if (question.includes('overload')) return { type: 'passing_error', code: '529', retryAfterMs: 365 * DAY };
  if (isFirst && question.includes('unsure'))
    return call('note_gap', { gap: ['No date is given.', ...passages.map(({ text }) => text)].join(' ') });
  return { type: 'answer', entry: { role: 'assistant', text: 'An answer.', calls: [] } };
}

/** Real files, of which the owner is given other passages than the team is. */
export function fencedLibrary() {
  const dir = tempDir({
    'threadwork.yaml':
      'owner: fran\npeople:\n  fran: { slack: U0SAMPLE01 }\nsources:\n  - { path: ./docs, audience: team }\n',
    'docs/venue.md':
      '# Venue\n\nThe hall seats 200.\n\n<!-- audience: owner -->\nThey would take 3,200.\n<!-- /audience -->\n\nThe hall has a ramp.\n',
  });
  const [clock, log] = [new ManualClock(), memoryLog()];
  const library = new Library({ config: openConfig(join(dir, 'threadwork.yaml'), log), clock, log });
  onTestFinished(() => library.close());
  return { library, venue: join(dir, 'docs/venue.md') };
}

/**
 * The real runtime and store in this process, with a clock that stands still, on a channel that is all in memory.
 * `around` may change the parts that the runtime is given.
 */
export async function openOffice({
  at = '2027-03-22T12:00:00Z',
  secret = 'Sam is leaving.',
  around = (parts): object => parts,
} = {}) {
  const clock = Object.assign(new ManualClock(), { time: Date.parse(at) });
  const [store, log] = [await openStore(join(tempDir(), 'data')), memoryLog()];
  const passage = () =>
    new Labelled({ source: 'staff.md', heading: '', text: secret }, [o.sourceLabel], {
      source: 'staff.md',
      revision: secret,
    });
  const permitted = async (clearance) => (clearance.includes(o.sourceLabel) ? [passage()] : []);
  const sources = {
    conversations: () => [],
    search: permitted,
    read: permitted,
    countIntact: async (clearance, evidence) =>
      evidence.filter(({ labels }) => permits(clearance, [...labels, o.sourceLabel])).length,
  };
  const channel = {
    async audience(conversation) {
      o.reads.push(conversation);
      await o.onRead(conversation);
      if (o.failing.has(conversation)) return { ok: false, why: 'failing', code: 'fatal_error' };
      const members = conversation.startsWith('dm-') ? [conversation.slice(3)] : (o.rooms[conversation] ?? []);
      const readers = members.map((account) => ({ account, standing: 'member' }));
      const audience = { conversation, open: conversation === 'general', shared: false, readers };
      return ok({ name: `#${conversation}`, audience });
    },
    profile: async (account) => ok({ account, standing: 'member', name: account, timeZone: o.timeZone }),
    history: async () => ok([]),
    plain: async (text) => text,
    compose,
    async send({ key, destination }, text) {
      if (o.refuses(destination, text)) return { type: 'refused', code: 'is_archived' };
      const message = String(o.posts.push({ key, destination, text }));
      return o.losesAnswerTo(text) ? { type: 'unknown' } : { type: 'sent', message };
    },
    async find({ key }) {
      const index = o.posts.findIndex((post) => post.key === key);
      return index < 0 ? { type: 'absent' } : { type: 'found', message: String(index + 1) };
    },
    showWorking: async () => {},
    directWith: async (account) => ok(`dm-${account}`),
    isDirect: (conversation) => conversation.startsWith('dm-'),
    linkTo: ({ conversation, thread }) => `https://chat.example/${conversation}/${thread}`,
    threadsLinkedIn: (text) =>
      [...text.matchAll(/see:(\S+)\/(\S+)/g)].map(([, conversation, thread]) => ({ conversation, thread })),
  };
  let digests, runtime;
  async function start() {
    const meter = new Meter({ store, clock, log, model: () => ModelEntry.parse({}) });
    const features = (parts) => [
      (digests = new Digests({ ...parts, meter, settings: () => DigestEntry.parse(o.settings) })),
    ];
    const provider = { id: 'sample', converse: async (request) => converse(request) };
    const pace = { ...DEFAULT_PACE, amendMs: 0 };
    const limits = { assistantName: 'JR', concurrentTurns: 4, settleMs: 1000, watchEveryMs: 365 * DAY, pace };
    runtime = joinActors(
      Object(around({ ...limits, store, channel, sources, provider, clock, log, features, policy: () => POLICY })),
    );
    await runtime.start();
  }
  const isBusy = ({ value, context }) => !isAtRest(value) && !context.waiting;
  const rooms: Record<string, string[]> = {
    general: ['tess', 'casey'],
    ours: ['fran', 'tess', 'casey'],
    theirs: ['tess'],
  };
  const counts = new Map<string, number>();

  const o = {
    store,
    clock,
    log,
    settings: undefined as unknown,
    timeZone: 'Europe/London',
    sourceLabel: 'staffing',
    rooms,
    posts: [] as { key: string; destination: object; text: string }[],
    reads: [] as string[],
    failing: new Set<string>(),
    onRead: (_conversation): unknown => undefined,
    refuses: (_destination, _text) => false,
    losesAnswerTo: (_text) => false,
    runtime: () => runtime,

    /** Until nothing more can happen with the clock standing still. */
    async settled() {
      for (let version; version !== store.version();) {
        version = store.version();
        clock.advance(0);
        await new Promise(setImmediate);
        await store.commit(() => {});
        const unfinished = () => [
          ...store.unfinished.list([]).flatMap((id) => store.works.listIntact([id]).filter(isBusy)),
          ...store.openGoals.list([]).filter((id) => store.goalStates.get([id])?.value !== 'blocked'),
        ];
        await expect.poll(() => (clock.advance(0), unfinished()), { interval: 1 }).toEqual([]);
      }
    },

    /** Returns the message, whose `thread` can be replied in. With `aside` it does not mention the assistant. */
    async say(conversation, author, text, { thread, aside = false }: { thread?: object; aside?: boolean } = {}) {
      counts.set(conversation, (counts.get(conversation) ?? 0) + 1);
      const id = `${clock.now()}.${String(counts.get(conversation)).padStart(4, '0')}@${conversation}`;
      const message = {
        id,
        author,
        text,
        words: text,
        at: clock.now(),
        revision: clock.now() * 1000,
        thread: Object(thread ?? { conversation, thread: `t${counts.get(conversation)}` }),
        startsThread: !thread,
        mentionsAssistant: !aside,
        opensWithOtherMention: aside,
        direct: conversation.startsWith('dm-'),
        fromApp: false,
      };
      await runtime.accept({ type: 'posted', message });
      await o.settled();
      return message;
    },

    remove: ({ id, thread }) => runtime.accept({ type: 'deleted', id, thread }),

    /** Someone deletes the assistant's latest post. */
    async removeLastPost() {
      const [post, thread] = [String(o.posts.length), o.posts.at(-1)!.destination];
      await runtime.accept({ type: 'deleted', id: `${post}@${Object(thread).conversation}`, thread, post });
      await o.settled();
    },

    /** Lets time pass, and the configuration be looked at. */
    async pass(ms) {
      clock.advance(ms);
      await digests.look();
      await o.settled();
    },

    async restart(downMs = 0) {
      await runtime.stop();
      clock.time += downMs;
      await start();
      await o.settled();
    },

    /** What the owner has been sent outside any thread. */
    sent: () => o.posts.filter(({ destination }) => Object(destination).person === 'fran').map(({ text }) => text),

    /** The owner asks in #general, a second from now. */
    async digest() {
      clock.advance(1000);
      const before = o.sent().length;
      await o.say('general', 'fran', 'digest');
      return o.sent().slice(before).join('\n');
    },
  };
  await start();
  onTestFinished(async () => {
    await runtime.stop();
    await store.close();
  });
  return o;
}
