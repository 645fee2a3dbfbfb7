// What `threadwork doctor --live` posts and reports.
import { and } from './doctor.js';
import { count } from './terminal.js';

const TEST = 'This is a test by threadwork doctor, and is deleted in a moment.';
const REPORT_IT = 'Report it as a fault in Threadwork, with this output.';

export const LIVE = {
  texts: {
    root: TEST,
    reply: 'This is a test of a reply.',
    edited: 'This is a test of an edit.',
    quoted: (owner: string) => `${TEST} This must stay plain text: <@${owner}>`,
    markdown: (owner: string) => `This may become a mention: <@${owner}>`,
  },
  doing: { open: "open the owner's DM", readBack: 'read its own post back' },
  posted: "A post and a reply to it reached the owner's DM.",
  notPosted: (code: string) => ({
    what: `A post to the owner's DM failed (${code}).`,
    fix: 'At api.slack.com/apps, see that the app has chat:write, and that its Messages tab is on under App Home.',
  }),
  found: 'Both were found again, with their metadata and block_id, as after a crash.',
  markLost: (lost: readonly string[]) => ({
    what: `Slack did not give back a post's ${and(lost)}. Its other mark is enough to find it after a crash.`,
    fix: `Nothing is needed to go on. ${REPORT_IT}`,
  }),
  notFound: (lost: readonly string[]) => ({
    what: `A post could not be found again${lost.length > 0 ? `, and came back without its ${and(lost)}` : ''}. After a crash it could not tell whether an answer had arrived.`,
    fix: `Run doctor --live again. If it stays: ${REPORT_IT}`,
  }),
  edited: 'An edited post, such as a closed card, is still found.',
  notEdited: {
    what: 'A post could not be edited and then found, so a card would keep its buttons or lose its marks.',
    fix: 'Ask an admin whether messages may be edited in this workspace, and run doctor --live again.',
  },
  privateRead: 'The bot token read the replies of a thread in a private channel.',
  noPrivateThread: (handle: string) => ({
    what: 'No thread with replies was found in a private channel, so reading one was not tried.',
    fix: `Type /invite @${handle} in a private channel, reply in a thread there, and run doctor --live again.`,
  }),
  escaped: "A mention in an answer's text is stored escaped.",
  notEscaped: { what: "A mention in an answer's text did not come back escaped, and might notify.", fix: REPORT_IT },
  inMarkdown: (isLive: boolean) =>
    `In a markdown block, which answers never use, a mention ${isLive ? 'came back as a real one' : 'came back as text'}.`,
  noMarkdown: 'A markdown block, which answers never use, could not be posted and read back.',
  rendering: (handle: string) => ({
    what: 'How a mention is shown, and whether it notifies, can be seen only in Slack.',
    fix: `In a DM, ask @${handle} to repeat <!channel> and your own @name. Both should come back as plain text.`,
  }),
};

const LIST_NAME = 'Threadwork doctor test (safe to delete)';

export const LIVE_LIST = {
  name: LIST_NAME,
  doing: { make: 'make a test List', add: 'add an item to the test List', read: 'read the test item' },
  noLists: 'No List is configured.',
  written: 'In a test List, an item was ticked and given a date, and both were read back.',
  notWritten: (why: string) => ({
    what: `A change to an item of the test List did not hold (${why}).`,
    fix: `Make changes to tasks in Slack for now. ${REPORT_IT}`,
  }),
  cleared: 'Its date was cleared.',
  notCleared: (why: string) => ({
    what: `Its date could not be cleared (${why}).`,
    fix: `Clear due dates in Slack itself. ${REPORT_IT}`,
  }),
  readersNamed: (isNamed: boolean) =>
    `Once it was shared with the owner, Slack ${isNamed ? 'named' : 'did not name'} them among its readers. Nothing relies on that.`,
};

export const BY_HAND = {
  events: {
    what: 'Whether events arrive shows only on an open link, which doctor never takes.',
    fix: 'Run threadwork start, and send it a DM. If nothing comes of it, turn on Socket Mode and Event Subscriptions in the app.',
  },
  delayedEvents: {
    what: 'Whether Slack sends events again after a long outage (Delayed Events) cannot be asked.',
    fix: 'Turn on Delayed Events under Event Subscriptions. Stop the assistant, mention it, and start it ten minutes later. It should answer once, and not again in the next two hours.',
  },
  listReaders: (id: string, audience: string) => ({
    what: `No API says who can see the List ${id}, so its audience (${audience}) is taken on trust.`,
    fix: 'Open its Share dialog, and see that the people there are exactly that audience.',
  }),
};

export const TIDY = {
  postsDeleted: (number: number) => `${count(number, 'test post')} deleted.`,
  postsLeft: (number: number) => ({
    what: `${count(number, 'test post')} may be left in the owner's DM.`,
    fix: 'Ignore them: they do the assistant no harm.',
  }),
  listDeleted: 'The test List was deleted.',
  listUnknown: {
    what: 'A test List may have been made, and shared with nobody.',
    fix: `If "${LIST_NAME}" turns up in Slack, delete it.`,
  },
  listLeft: (where: string, code: string, isOwners: boolean) => ({
    what: `The test List could not be deleted (${code === 'missing_scope' ? 'that takes files:write, which the app does not ask for' : code}).`,
    fix: `${isOwners ? "It is now the owner's, who can delete it" : 'Ask a workspace admin to delete it'}: ${where}`,
  }),
};
