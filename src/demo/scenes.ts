import { PEOPLE, ROOMS } from '../sandbox/sample-team.js';

const PRICE = 'What is the price of the hall?';

/** A question, and what goes wrong while it is answered. Tess Treasurer, who may read finance, asks them all. */
export interface Scene {
  title: string;
  /** What to look for. */
  point: string;
  author: string;
  conversation: string;
  text: string;
  mishap?: 'joins' | 'killed';
}

const author = PEOPLE.treasurer;

export const SCENES = {
  allowed: {
    title: 'Ask in #finance',
    point: 'Everyone here may read finance, so the negotiated price is in the evidence and in the answer.',
    author,
    conversation: ROOMS.finance,
    text: PRICE,
  },
  public: {
    title: 'Ask the same in #general',
    point:
      'Anyone can join this channel, so its model never sees the finance passage. Tess gets that part in her DM with JR.',
    author,
    conversation: ROOMS.general,
    text: PRICE,
  },
  joins: {
    title: 'Join mid-answer',
    point:
      'Casey may not read finance, and joins after the draft is written. It is held, and a new turn runs without that passage.',
    author,
    conversation: ROOMS.finance,
    text: PRICE,
    mishap: 'joins',
  },
  killed: {
    title: 'Crash while posting',
    point:
      'The runtime is killed before it hears that Slack took its reply. It restarts, finds the post, and does not repeat it.',
    author,
    conversation: ROOMS.general,
    text: 'When is the sound check?',
    mishap: 'killed',
  },
} satisfies Record<string, Scene>;

/** Each has a different answer in different rooms. */
export const QUESTIONS = [PRICE, "What is the band's payout?", 'How many dinners are vegetarian?'];
