// What people read from the application itself. A notice must hold nothing from any message or source.
import type { GiveUpReason } from '../machines/work-protocol.js';
import { literal } from '../markdown.js';

const WHY: Record<GiveUpReason, string> = {
  turn_never_ends: 'five tries at an answer did not finish',
  audience_unreadable: 'I could not check who can read the conversation',
  outcome_unknown: 'I could not tell whether my reply was posted',
  undeliverable: 'my reply kept failing to post',
};

export const NOTICES = {
  redirect: (forum?: string) => ({
    markdown: `I don't take requests by direct message, and I haven't kept or passed on this one. Please mention me in ${
      forum ? 'this channel:' : 'a channel instead.'
    }`,
    pointTo: forum,
  }),
  trial: {
    person:
      "I'm on trial with a few people for now, so I haven't kept or read that, and I won't reply to more until my owner lets you in. Ask them if you'd like to try me.",
    channel:
      "I'm on trial, and this channel isn't part of it yet, so I haven't kept or read that. I won't reply here until my owner adds it.",
  },
  unverified: "I couldn't check your account just now, so I haven't kept or read that message. Please send it again.",
  tooLong: (limit: number) =>
    `That message is over my limit of ${limit.toLocaleString('en')} characters, so I haven't read it. Please send a shorter one.`,
  queueFull: (limit: number) =>
    `${limit} messages are already waiting in this thread, so I haven't taken that one. Please send it again when I have caught up.`,
  setAside: "My record of this thread is damaged, so I can't answer here. Please ask again in a new thread.",
  setAsideToOwner: (work: string) =>
    `My record of one thread is damaged, so I have set it aside. The others are not affected. The log has more under \`${work}\`.`,
  noAnswer: {
    lasting_error:
      "I couldn't get an answer from my model. Please try again, and tell whoever runs me if it keeps happening.",
    declined: 'My model declined to answer that. Putting it another way may help.',
    out_of_rounds:
      "I searched as much as I can for one message and didn't reach an answer. Please try a narrower question.",
  },
  gaveUp: {
    turn_never_ends: "I tried several times and couldn't finish an answer. Please ask again in a while.",
    audience_unreadable:
      "I couldn't check who can read this conversation, so I haven't answered. Please ask again in a while.",
    outcome_unknown: "I can't tell whether my answer was posted. If you don't see all of it above, please ask again.",
    undeliverable: "I couldn't get my answer posted. Please ask again in a while.",
  } satisfies Record<GiveUpReason, string>,
  gaveUpToOwner: (work: string, reason: GiveUpReason) =>
    `I gave up on a request, because ${WHY[reason]}. The log has more under \`${work}\`.`,
  refused: (code: string) =>
    `I wasn't allowed to reply where you asked me (\`${code}\`). Please check that I'm in that channel and can post there, then ask again.`,
};

const count = (n: number) => (n === 1 ? '1 message' : `${n} messages`);

export const COMMANDS = {
  help: (lines: readonly string[]) =>
    `Mention me with a question, and I'll answer from what everyone here may read. As a whole message, I also take:\n\n${lines.join('\n')}`,
  about: {
    stop: 'drop your messages here that I have not answered yet, or else your proposal, background job or follow-up',
    status: 'what I am doing in this thread',
    separate: 'take this thread, or your last message, out of the work that I joined it to',
    mute: 'answer here only when mentioned',
    unmute: 'take replies here without a mention again',
    why: 'what I can use here, and why (only you see the answer)',
    pause: 'for my owner, by DM: keep all requests, and answer none',
    resume: 'end a pause',
    help: 'this list',
  },
  aboutQueued: [
    "- `tasks`: your open tasks, or everyone's with `tasks all`",
    '- `done <task>`: mark a task as done',
    '- `due <task> <date>`: set when a task is due',
    '- `follow up <task> <when>`: come back to this later. `follow-ups` lists yours, and `cancel follow-up` ends one',
    '- `correction: <what is right>`: correct my last answer',
    '- `remember <fact>`, `forget <ID>`, `what do you remember`: if memory is on',
    '- `digest`, `repaired <ID>`: for my owner, what is finished, waiting or failed, and closing a repair item',
    "- `settle`: for my owner, by DM: end a delivery that I can't confirm",
  ],
  stopped: (n: number) => (n === 0 ? 'There is nothing to stop.' : `Stopped. I have dropped ${count(n)}.`),
  withdrew: (n: number) => `Withdrawn. ${n === 1 ? 'Your proposal' : `Your ${n} proposals`} can no longer be approved.`,
  proposed: (n: number) =>
    `${n === 1 ? 'A proposal of yours is' : `${n} proposals of yours are`} waiting for a decision.`,
  greeting: 'Hello. What can I do for you?',
  notYours: 'Only the person who asked, or my owner, can stop that.',
  idle: 'Nothing is waiting in this thread.',
  working: (n: number) => `I have ${count(n)} to answer here, and I'm on it.`,
  delayed: (n: number) =>
    `I have ${count(n)} to answer here. Slack or my model is holding things up, and I'll keep trying.`,
  muted: "I'll answer in this thread only when I'm mentioned.",
  unmuted: "I'm no longer muted in this thread.",
  notInDirect: 'Everything in a direct message is for me, so there is nothing to mute.',
};

export const STATUS = { working: 'is working on it…', slow: 'is still working on it…' };

/** What is added to a model's answer. */
export const ANSWER = {
  sources: (n: number) => (n === 1 ? 'Source' : 'Sources'),
  consulted: 'Looked at',
  correction: '**Correction.** A source behind my earlier answer has changed. This replaces it.',
  /** A link to that conversation follows. */
  privatePart: 'Only you have this part, since not everyone there may read it. You asked in',
  gap: (gap: string) => `**Not settled by the sources:** ${gap}`,
  late: '_Sorry that this answer is late._',
  lateFollowUp: '_Sorry that this is later than was asked._',
  cutShort: '_That is as much as fits in one answer. Ask me to go on._',
};

/** Gaps that the application names itself. */
export const GAPS = {
  threadUnreadable: 'The earlier messages in this thread could not be read.',
  channelUnreadable: 'The recent messages of this conversation could not be read.',
  unreadable: ({ source, text }: { source: string; text: string }) => `${literal(source)}: ${literal(text)}`,
  attachment: (name: string, problem: string) => `${literal(name)}: ${literal(problem)}`,
  tooManyFiles: (limit: number) => `Only the first ${limit} attached files were opened.`,
  toolTimedOut: 'One of my tools did not answer in time.',
  noDownloads: 'Files cannot be read here.',
  nothingInFile: 'It holds no text that can be used here.',
  olderImage: 'An earlier image cannot be opened again. Please attach it to a new message.',
  imageRefused: 'My model could not look at this image.',
};

/** Why an attached file was not fetched. */
export const DOWNLOADS = {
  refused: (code: string) =>
    code === 'missing_scope'
      ? "I'm not allowed to open files. Whoever runs me needs to add the files:read scope and reinstall me."
      : `Slack would not give me this file (${code}). Please attach it again.`,
  external: 'It is kept outside Slack. Please attach an exported copy.',
  tooLarge: 'It is larger than 50 MB.',
  badImage: 'Please attach it as a PNG or a JPEG of under 3.5 MB.',
  notTheFile: 'Slack sent something else, such as a sign-in page, in place of this file. Please attach it again.',
};

/** The voice of the provider that has no model. */
export const OFFLINE = {
  quoting: "I'm running without a model, so I'm quoting the passages that match best.",
  nothing: "I'm running without a model, so I can only quote, and no passage that can be read here matches.",
  partly:
    "I'm running without a model, so I'm quoting. These passages come closest, but match only part of your question.",
  gap: (words: readonly string[]) => `The closest passages say nothing of: ${words.join(', ')}.`,
};
