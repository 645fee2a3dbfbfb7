// Reads a disentangled IRC log as routing cases: each message is a new thread, and each conversation is a Work.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { TOPICS_HERE, type Topic } from '../src/actors/routing/ranking.js';
import { fail, namesIn } from './data.js';

const [LOG, LINKS] = ['.ascii.txt', '.annotation.txt'];
const LINE = /^(\S+) (\d{4}-\d\d-\d\d) \[(\d\d:\d\d:\d\d)\] <([^>]+)> ?(.*)$/;
const NICK = /@?[\w[\]\\`^{|}-]+/g;
/** As `Topic` describes them. */
const [LAST_MESSAGES, MESSAGE_CHARS] = [3, 300];

export interface Message {
  line: number;
  room: string;
  author: string;
  at: number;
  words: string;
  mentions: string[];
}

export interface IrcTopic extends Topic {
  id: string;
  said: { from: string; text: string }[];
  /** Whether the case's message replies to something in it. */
  isRight: boolean;
}

export interface Case {
  message: Message;
  /** False if it starts a conversation. */
  continues: boolean;
  /** What the router would read, most recent first. The right one may be beyond its bound. */
  topics: IrcTopic[];
}

export function logsIn(folder: string): string[] {
  return namesIn(folder, LINKS).map((name) => name.slice(0, -LINKS.length));
}

/** On IRC people name whom they answer, and in Slack they seldom do: `withoutNames` takes that help away. */
export function casesIn(folder: string, log: string, { withoutNames = false } = {}): Case[] {
  const messages = messagesIn(join(folder, log + LOG), withoutNames);
  const path = join(folder, log + LINKS);
  const messageAt = (line: number) => messages[line] ?? fail(`${path} names line ${line}, which is not a message.`);
  // Links are replayed in order, so that no later message says which earlier ones belong together.
  let conversations: Message[][] = [];
  return linksIn(path).flatMap(([line, parents]) => {
    const message = messageAt(line);
    const earlier = parents.filter((parent) => parent !== line).map(messageAt);
    const right = conversations.filter((one) => earlier.some((parent) => one.includes(parent)));
    const topics = conversations.slice(0, TOPICS_HERE).map((one) => topicOf(one, right.includes(one)));
    const joined = [...new Set([...right.flat(), ...earlier, message])].toSorted((a, b) => a.line - b.line);
    conversations = [joined, ...conversations.filter((one) => !right.includes(one))];
    // A reply into the unlabelled opening of the log has no known conversation to find.
    return earlier.length > 0 && right.length === 0 ? [] : [{ message, continues: earlier.length > 0, topics }];
  });
}

function topicOf([first, ...rest]: Message[], isRight: boolean): IrcTopic {
  const read = [first, ...rest.slice(-LAST_MESSAGES)];
  const said = read.map(({ author, words }) => ({ from: author, text: words.slice(0, MESSAGE_CHARS) }));
  return {
    id: `w${first.line}`,
    at: read.at(-1)!.at,
    people: [...new Set(read.map(({ author }) => author))],
    words: said.map(({ text }) => text),
    isHere: true,
    said,
    isRight,
  };
}

/** By line number. A mention is the nick of someone who has spoken already. */
function messagesIn(path: string, withoutNames: boolean): (Message | undefined)[] {
  const speakers = new Set<string>();
  const accountOf = (word: string) => word.replace(/^@/, '').toLowerCase();
  return linesOf(path).map((written, line) => {
    const [, room, day, time, nick, text] = LINE.exec(written) ?? [];
    if (!nick) return undefined;
    const mentions = (text.match(NICK) ?? []).map(accountOf).filter((account) => speakers.has(account));
    const unnamed = text.replace(NICK, (word) => (speakers.has(accountOf(word)) ? '' : word));
    speakers.add(accountOf(nick));
    const sent = { line, room, author: accountOf(nick), at: Date.parse(`${day}T${time}Z`) };
    return withoutNames ? { ...sent, words: unnamed, mentions: [] } : { ...sent, words: text, mentions };
  });
}

/** Each labelled line, in order, with the lines that it replies to. One that starts a conversation names itself. */
function linksIn(path: string): [number, number[]][] {
  const parents = new Map<number, number[]>();
  for (const link of linesOf(path).filter(Boolean)) {
    const [, a, b] = /^(\d+) (\d+) -$/.exec(link) ?? fail(`${path} has a line that is not "A B -": ${link}`);
    const [parent, line] = [Math.min(Number(a), Number(b)), Math.max(Number(a), Number(b))];
    parents.set(line, [...(parents.get(line) ?? []), parent]);
  }
  return [...parents].toSorted(([a], [b]) => a - b);
}

function linesOf(path: string): string[] {
  try {
    return readFileSync(path, 'utf8')
      .split('\n')
      .map((line) => line.trimEnd());
  } catch (error) {
    return fail(`${path} cannot be read: ${String(error)}`);
  }
}
