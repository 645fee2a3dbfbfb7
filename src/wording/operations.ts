// What the owner and the operator read when something needs them. A DM holds counts and IDs, and no name or text.
import type { Stuck, StuckReason } from '../actors/alerts/survey.js';
import type { Health } from '../health/health.js';
import type { Action } from '../persistence/action-records.js';
import type { Settled } from '../persistence/effect-records.js';
import type { Doubt } from '../persistence/operations-records.js';
import type { Route } from '../persistence/personal-records.js';
import { CHANGES } from './change-views.js';

/** How many things one DM lists. */
const LISTED = 5;

const count = (n: number, one: string, many = `${one}s`) => `${n.toLocaleString('en')} ${n === 1 ? one : many}`;
const short = (work: string) => work.slice(0, 9);

function listed<T>(items: readonly T[], lineOf: (item: T) => string): string {
  const more = items.length > LISTED ? [`and ${count(items.length - LISTED, 'more', 'more')}`] : [];
  return [...items.slice(0, LISTED).map(lineOf), ...more].map((line) => `- ${line}`).join('\n');
}

const choices = ({ id, stage }: Pick<Doubt, 'id' | 'stage'>) =>
  stage === 'ended'
    ? `\`settle ${id} sent\` if it is there, or \`settle ${id} drop\` if it is not`
    : `\`settle ${id} sent\` if it is there. If it is not, \`settle ${id} again\` or \`settle ${id} drop\``;

const WHERE = '`threadwork status`, on my machine,';

const TROUBLES: Record<StuckReason, string> = {
  uncertain: "I can't tell whether a post or a change went through",
  sending: "a post or a change isn't getting through",
  audience: "I can't check who may read the answer",
  model: "my model isn't answering",
  failing: 'it keeps failing',
  damaged: 'its record is damaged',
};

export const ALERTS = {
  broken: ({ line }: { line?: number } = {}) =>
    `I can't load my configuration${line ? `: there is a mistake on line ${line}` : ''}. Until it is mended, changes wait, and so do answers wherever restricted material could be read. ${WHERE} says what is wrong.`,
  withheld: (n: number) =>
    `I am withholding ${count(n, 'file')} in my sources, because I can't tell who may read ${n === 1 ? 'it' : 'them'}. Nobody gets answers from a withheld file. ${WHERE} says which, and what to mend.`,
  stuck(stuck: readonly Stuck[]): string {
    const settleable = stuck.toSorted((a, b) => Number(!a.doubt) - Number(!b.doubt));
    const lines = listed(settleable, ({ id, reason, doubt }) =>
      [`\`${short(id)}\`: ${TROUBLES[reason]}.`, ...(doubt ? [`Tell me ${choices(doubt)}.`] : [])].join(' '),
    );
    return `${count(stuck.length, 'request is', 'requests are')} stuck:\n\n${lines}\n\n${WHERE} says where to look and what to do. I'll keep trying. If I have to give up, I'll tell whoever is waiting, and won't write to you again about it.`;
  },
};

const MEANINGS: Record<Settled['as'], string> = {
  sent: 'it went through',
  again: 'it was to be sent again',
  drop: 'it did not go through, and is dropped',
};

export const SETTLE = {
  ownerOnly: 'Only my owner can settle a delivery, in a direct message to me.',
  usage: (id: string) => `I have changed nothing. Tell me ${choices({ id, stage: 'open' })}.`,
  list: (doubts: readonly Doubt[]) =>
    doubts.length === 0
      ? 'There is nothing to settle.'
      : `I can't tell whether these went through. ${WHERE} says where to look.\n\n${listed(doubts, (doubt) => `\`${short(doubt.work)}\`: ${choices(doubt)}.`)}`,
  noSuch: (id: string) =>
    `Nothing is waiting to be settled as \`${id}\`, so I have changed nothing. It may be settled already. \`settle\` lists what is left.`,
  already: (id: string, as: Settled['as']) => `You have settled \`${id}\` already, as \`${as}\`. That stands.`,
  tooLate: (id: string) =>
    `I have stopped waiting for \`${id}\`, and whoever wanted it may have asked again, so I won't resend it. Tell me ${choices({ id, stage: 'ended' })}.`,
  /** Of a post on one of the owner's own channels. */
  tooLateOnOwn: (id: string) =>
    `I have stopped waiting for \`${id}\`, which was from your own agent. Tell it \`results\` for what you have not heard, or ask it again.`,
  leftInOutbox: (id: string) =>
    `Noted: \`${id}\` did not reach you. If it is still unheard in your agent's outbox, it will be offered again.`,
  accepted: (id: string) =>
    `Slack accepted \`${id}\`, and I only can't read it back, so I won't repeat it or call it dropped. \`settle ${id} sent\` lets its thread go on.`,
  recorded: (id: string, as: Settled['as']) => `Noted on the receipt of \`${id}\`: ${MEANINGS[as]}.`,
  taken: {
    sent: (id: string) => `I'll take \`${id}\` as sent, and go on shortly.`,
    again: (id: string) =>
      `I'll send \`${id}\` again shortly, unless I find it first. I'll check again who may read it.`,
    drop: (id: string) => `I'll drop \`${id}\` shortly, and tell whoever is waiting for it.`,
  },
};

/** The end of a receipt's line in `show`. */
export const settledBy = (name: string, as: Settled['as']) => `. Settled by hand, by ${name}: ${MEANINGS[as]}`;

export const HEALTH = {
  refused: 'This answers only as 127.0.0.1 or localhost, and not to a web page.',
  notFound: 'There is only GET /health.',
  failed: 'The check itself failed. The log has more.',
  closedFolder: (dataDir: string, code?: string) =>
    `The data folder ${dataDir} cannot be looked into (${code}). Run this as the user that the assistant runs as.`,
  portUnusable: (port: number, code?: string) =>
    `The health endpoint cannot use port ${port} (${code === 'EADDRINUSE' ? 'another program is using it' : code}). Set another as health.port in the configuration, or remove that key.`,
};

const FIXES: Record<StuckReason, (id: string) => string> = {
  uncertain: () => 'It cannot tell whether a post or a write went through. Settle it, as below.',
  sending: () => 'A post or a write is not getting through, and is retried. Run `threadwork doctor`.',
  audience: () => 'Who may read the answer cannot be checked, and that is retried. Run `threadwork doctor`.',
  model: () => 'The model is not answering, and is retried. Run `threadwork doctor`.',
  failing: (id) => `It is not getting on. See \`threadwork show ${short(id)}\`, and the log under its ID.`,
  damaged: () => 'Its record is damaged. Ask again in a new thread, or restore a backup. The log names the row.',
};

export const ADVICE = {
  stuck: ({ id, reason }: Stuck) => FIXES[reason](id),
  settle: (doubt: Doubt) => `Then the owner, by DM: ${choices(doubt)}.`,
  writeTo: (action: Action) => CHANGES.subject(action),
  directWith: (name: string) => `the assistant's DM with ${name}`,
  onOwn: {
    sms: "what the owner's agent sent by text",
    phone: "what the owner's agent said by phone",
    telegram: "what the owner's agent sent on Telegram",
    web: "what the owner's agent wrote in the web chat",
  } satisfies Record<Route, string>,
};

export const STATUS_LINES = {
  outbox: ({ unheard, damaged }: { unheard: number; damaged: number }) =>
    `${unheard} not yet heard by the owner${damaged > 0 ? `, of which ${damaged} cannot be read and must be asked for again` : ''}`,
  slow: 'Reading the sources. --no-sources skips this.',
  headline: ({ ok, pid }: { ok: boolean; pid?: number }) =>
    pid === undefined
      ? 'Not running. `threadwork start` starts it.'
      : `Running, as process ${pid}. ${ok ? 'All is well.' : 'It needs attention.'}`,
  slack: ({ slack, caughtUp }: Health) =>
    ({
      starting: 'not connected yet. If that lasts, run `threadwork doctor`',
      down: 'the link is down, and is being opened again. If that lasts, run `threadwork doctor`',
      up: caughtUp ? 'connected, and caught up' : 'connected, and still reading what it missed',
    })[slack],
  store: ({ storeWritable }: Health) =>
    storeWritable ? 'writable' : 'cannot be written, so nothing is acknowledged. If the disk is full, make room',
  loaded: 'valid',
  broken: (error: string) => `broken: ${error}`,
  trial: (isOn: boolean) => (isOn ? 'on. Remove `trial` from the configuration to open it to everyone' : 'off'),
  pending: (n: number, isRunning: boolean) =>
    n === 0 ? 'nothing' : `${count(n, 'request')}${isRunning ? '' : ', which the next start takes up'}`,
  endpoint(url: string | undefined, hasAnswered: boolean): string {
    if (url === undefined) return 'no endpoint: it has only just started, or is embedded with no health.port';
    return hasAnswered ? url : `${url} does not answer. If that lasts, restart it: nothing is lost`;
  },
  stuck: (n: number) => `Stuck (${n})`,
  uncertain: (n: number) => `Uncertain deliveries (${n})`,
  lookAt: (where: string) => `Look at ${where}`,
  withheld: (n: number) => `Withheld files (${n}). Nobody gets answers from one until it is mended.`,
  more: (n: number) => `  and ${n.toLocaleString('en')} more, which --json lists`,
};
