// What people read on their Home. It is Markdown, so anyone's own words are passed through `literal`.
import type { Standing } from '../actors/home/standing.js';
import type { WorkSnapshot } from '../machines/work-protocol.js';
import { literal } from '../markdown.js';

const REQUEST_CHARS = 120;
const WORKING = "I'm working on it";

const STATUSES: Record<WorkSnapshot['value'], string> = {
  idle: 'Nothing pending',
  queued: 'Waiting its turn',
  in_turn: WORKING,
  held_for_audience: WORKING,
  delivering: WORKING,
  uncertain_delivery: 'Checking with Slack that it went through',
  merged: 'Continued in another thread',
  awaiting_review: 'Waiting for approval',
};

/** A cap may be that of someone else in the thread, so it is not said whose it is. */
const HELD = {
  paused: 'Kept until my owner resumes me',
  capped: 'Kept by a spending cap until midnight UTC, or until my owner raises it',
};

export const HOME = {
  trial: { title: 'On trial', why: "I'm on trial with a few people for now. Ask my owner if you'd like to try me." },
  more: (count: number) => `And ${count} more.`,
  cut: 'There is more than fits here.',
  footer: 'Only you can see this page. Open it again to bring it up to date.',
  tasks: {
    title: 'Your tasks',
    none: 'You have no open tasks.',
    noList: 'There is no task List that I can show you.',
    unreadable: "I couldn't read your tasks just now. Please open this page again in a minute.",
    later: "I've read the task List often in the last minute, so your tasks will appear here within a minute.",
  },
  reviews: {
    title: 'Waiting for your review',
    none: 'Nothing is waiting for you.',
    unreadable: "I couldn't check what is waiting for you just now. Please open this page again in a minute.",
    asks: (name: string) => `${literal(name)} asks for this:`,
    own: 'Please confirm that you want this:',
    link: 'Open the card',
  },
  works: {
    title: 'Your open threads',
    none: 'You have no open threads with me. Mention me in a channel to start one.',
    unreadable: "I couldn't check your threads just now. Please open this page again in a minute.",
    request(words: string): string {
      const letters = Array.from(words.trim().replace(/\s+/g, ' '));
      const start = letters.slice(0, REQUEST_CHARS).join('') + (letters.length > REQUEST_CHARS ? '…' : '');
      return literal(start) || '_A message with no text_';
    },
    status({ state, goal, hasFailed, hold }: Standing, reader: string): string {
      if (hold) return hold.why === 'paused' ? HELD.paused : HELD.capped;
      if (state !== 'idle') return STATUSES[state];
      if (goal?.state === 'blocked')
        return goal.asked === reader
          ? 'Waiting for your answer to my question'
          : 'Waiting for an answer to my question';
      if (goal) return goal.state === 'running' ? `${WORKING} in the background` : 'About to start in the background';
      return hasFailed ? "I couldn't finish this. Please ask again" : STATUSES.idle;
    },
    where: (room: string) => `In ${room}`,
    link: 'Open the thread',
  },
};
