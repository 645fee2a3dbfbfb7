// The pause, the caps and what the model has cost.
import type { Hold } from '../actors/spend/caps.js';
import type { Cost } from '../persistence/spend-records.js';
import type { Today } from '../views/spend.js';

const TOMORROW = 'after midnight UTC, or sooner if my owner raises it';

export function dollars(amount: number): string {
  if (amount > 0 && amount < 0.0001) return 'under $0.0001';
  const digits = amount > 0 && amount < 0.1 ? 4 : 2;
  return amount.toLocaleString('en', { style: 'currency', currency: 'USD', maximumFractionDigits: digits });
}

/** Such as "$0.021 for 9,400 tokens". */
export function costInWords({ tokens, unpriced, dollars: priced }: Cost): string {
  const count = (number: number) => number.toLocaleString('en');
  if (tokens === 0) return 'nothing';
  if (unpriced >= tokens) return `${count(tokens)} tokens, with no price set`;
  return `${dollars(priced)} for ${count(tokens - unpriced)} tokens${unpriced > 0 ? `, and ${count(unpriced)} with no price set` : ''}`;
}

export const SPEND = {
  today: ({ spent, cap }: Today) =>
    cap === undefined
      ? `${dollars(spent)}, with no daily cap`
      : `${dollars(spent)} of the daily cap of ${dollars(cap)}${spent >= cap ? '. Requests wait until midnight UTC, or until caps.daily is raised' : ''}`,
  paused: (since: string) => `since ${since}. The owner ends that by saying "resume" in a DM.`,
  none: 'No use of a model is on record for these days.',
  unpriced:
    'Cost leaves out tokens with no price, and caps count them at a stand-in price. Set model.price to make both exact.',
};

export const HOLDS = {
  kept: {
    paused: "My owner has paused me. I'm keeping this and anything else you send, and will get to it when I'm resumed.",
    daily: `I've reached my spending cap for today. I'm keeping this and anything else you send, and will get to it ${TOMORROW}.`,
    person: `You've reached your spending cap for today. I'm keeping this and anything else you send, and will get to it ${TOMORROW}.`,
  } satisfies Record<Hold['why'], string>,
  status: {
    paused: "I'm paused until my owner says `resume`.",
    daily: `I'm at my spending cap for today, and go on ${TOMORROW}.`,
    person: `You're at your spending cap for today, and I go on ${TOMORROW}.`,
  } satisfies Record<Hold['why'], string>,
  waiting: (n: number) => `I'm keeping ${n === 1 ? '1 message' : `${n} messages`} here.`,
  gaveWay: `You've reached your spending cap for today, and more is waiting in this thread, so I haven't answered you here. Please ask again ${TOMORROW}.`,
  dailyToOwner: (cap: number) =>
    `I've reached today's spending cap of ${dollars(cap)}. Requests are kept, and I'll answer them after midnight UTC. To go on sooner, raise \`caps.daily\` in my configuration. \`threadwork spend\` shows where it went, and whether \`model.price\` needs setting.`,
  /** Their mention comes first. */
  personToOwner: (cap: number) =>
    `has reached their spending cap of ${dollars(cap)} for today. Their requests are kept until midnight UTC. To go on sooner, raise it under \`caps\` in my configuration.`,
};

export const PAUSING = {
  paused:
    "Paused. I'll finish the answers that I have begun, and keep everything else that people send. Say `resume` to go on.",
  pausedAlready: "I'm paused already. Say `resume` to go on.",
  resumed: "Resumed. I'm getting to what came in meanwhile.",
  notPaused: "I wasn't paused.",
  overtaken: 'A later `pause` or `resume` of yours has replaced that one.',
  ownerOnly: 'Only my owner can pause or resume me.',
  inDirect: 'To pause or resume me, say so in a direct message.',
};
