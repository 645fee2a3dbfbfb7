import { labelsHeldBy, type Policy } from '../access/policy.js';
import type { ReadTables } from '../persistence/store.js';
import { buttonsOn } from '../sandbox/blocks.js';
import { BOT_USER, type Conversation, type Workspace } from '../sandbox/workspace.js';
import { homeTabOf, type HomeBlock } from './home-tab.js';
import type { Playground } from './playground.js';
import { QUESTIONS, SCENES, TOPICS, type Scene, type Topic } from './scenes.js';
import type { TaskList } from './task-list.js';

/** With no author, it is a note on something that happened. `text` is in Slack's markup. */
export interface Line {
  ts: string;
  author?: string;
  /** The one person who can see it. */
  onlyFor?: string;
  text: string;
  buttons?: { label: string; isPrimary: boolean }[];
}

export interface ChatThread {
  ts: string;
  lines: Line[];
  work?: string;
  status?: string;
}

export interface ChatRoom extends Pick<Conversation, 'id' | 'name' | 'kind' | 'members'> {
  threads: ChatThread[];
}

/** The whole sandbox, as the chat pane shows it. */
export interface Chat {
  assistant: string;
  people: { id: string; name: string; labels: string[] }[];
  rooms: ChatRoom[];
  list: TaskList['shown'];
  /** By person. */
  homes: Partial<Record<string, HomeBlock[]>>;
  topics: Topic[];
  scenes: Record<string, Scene>;
  questions: string[];
  runtime: Playground['runtime'];
  isPlaying: boolean;
  dropsNextResponse: boolean;
}

interface ChatParts {
  workspace: Workspace;
  playground: Playground;
  store: ReadTables;
  policy: Policy;
}

export function chatOf(parts: ChatParts): Chat {
  const { workspace, playground, policy } = parts;
  const people = [...workspace.users.values()].filter(({ id }) => id !== BOT_USER);
  return {
    assistant: BOT_USER,
    people: people.map(({ id, real_name, is_restricted }) => ({
      id,
      name: real_name,
      labels: labelsHeldBy(policy, { account: id, standing: is_restricted ? 'guest' : 'member' }),
    })),
    rooms: [...workspace.conversations.values()].map((room) => ({
      id: room.id,
      name: room.name,
      kind: room.kind,
      members: room.members.filter((member) => member !== BOT_USER),
      threads: threadsOf(parts, room),
    })),
    list: playground.tasks.shown,
    homes: Object.fromEntries([...workspace.homes].map(([person, view]) => [person, homeTabOf(view)])),
    topics: TOPICS,
    scenes: SCENES,
    questions: QUESTIONS,
    runtime: playground.runtime,
    isPlaying: playground.isPlaying,
    dropsNextResponse: playground.dropsNextResponse,
  };
}

function threadsOf({ workspace, playground, store }: ChatParts, { id, messages }: Conversation): ChatThread[] {
  // A note goes where the talk was when it happened.
  const notes = playground.notes.flatMap(({ conversation, ts, text }) => {
    const rooms = conversation === undefined ? [...workspace.conversations.values()] : [{ messages }];
    const before = rooms.flatMap((room) => room.messages.findLast((message) => message.ts < ts) ?? []);
    const last = before.toSorted((a, b) => a.ts.localeCompare(b.ts)).at(-1);
    return last && (conversation ?? id) === id ? [{ ts, text, thread_ts: last.thread_ts ?? last.ts }] : [];
  });
  const whispers = workspace.whispers
    .filter(({ conversation }) => conversation === id)
    .map(({ ts, user, text, thread }) => {
      const last = messages.findLast((message) => message.ts < ts);
      return { ts, text, author: BOT_USER, onlyFor: user, thread_ts: thread ?? last?.thread_ts ?? last?.ts };
    });
  const all = [
    ...whispers,
    ...messages.map((message) => {
      const { ts, user, text, thread_ts } = message;
      const buttons = buttonsOn(message).map((one) => ({ label: one.text.text, isPrimary: one.style === 'primary' }));
      return { ts, author: user, text, thread_ts, buttons };
    }),
    ...notes,
  ];
  return messages
    .filter(({ thread_ts }) => !thread_ts)
    .map(({ ts }) => ({
      ts,
      lines: all.filter((line) => (line.thread_ts ?? line.ts) === ts).toSorted((a, b) => a.ts.localeCompare(b.ts)),
      work: store.links.get([id, ts])?.work,
      status: playground.runtime === 'running' ? workspace.statuses.get(ts) : undefined,
    }));
}
