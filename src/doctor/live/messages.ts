// Each post goes through `sendPost`, and so is marked. An unmarked one would leave a running runtime unable to tell
// whether a post of its own in that DM had arrived.
import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import type { Post } from '../../actors/channel.js';
import type { Destination } from '../../persistence/records.js';
import type { SlackApi, Transport } from '../../slack/api.js';
import { compose } from '../../slack/compose.js';
import { patientApi } from '../../slack/inquiry.js';
import { closeCard, findPost, openDirect, sendPost } from '../../slack/posts.js';
import { LIVE as SAY } from '../../wording/doctor-live.js';
import { THREADS } from '../../wording/doctor-slack.js';
import { failed, note, ok, skipped, unsettled, Verdict, warning, type Check, type Visit } from '../check.js';
import { slackFor, type SlackLink } from '../slack/link.js';
import { readSomeThread } from '../slack/threads.js';
import { litterOf } from './litter.js';

const Replies = z.object({
  messages: z.array(
    z.object({
      ts: z.string(),
      blocks: z.array(z.looseObject({ block_id: z.string().nullish() })).nullish(),
      metadata: z.object({ event_payload: z.object({ effect: z.string().optional() }).nullish() }).nullish(),
    }),
  ),
});

export const posts: Check = {
  id: 'live.posts',
  title: 'Posts',
  async *run(visit) {
    const slack = slackFor(visit);
    const { api, self } = slack;
    const root = await post(visit, api, SAY.texts.root);
    const { conversation } = root;
    const reply = await post(visit, api, SAY.texts.reply, root.message);
    yield ok(SAY.posted);

    const { blocks, metadata } = await readBack(slack, conversation, root.message, reply.message);
    const lost = [
      ...(metadata?.event_payload?.effect ? [] : ['metadata']),
      ...(blocks?.some(({ block_id }) => block_id?.startsWith('threadwork')) ? [] : ['block_id']),
    ];
    const isFound = async (made: typeof root) => {
      const outcome = await findPost(api, self, made.post);
      return outcome.type === 'found' && outcome.message === made.message;
    };
    if (!(await isFound(root)) || !(await isFound(reply))) return yield failed(SAY.notFound(lost));
    yield lost.length > 0 ? warning(SAY.markLost(lost)) : ok(SAY.found);

    const card = { key: reply.post.key, conversation, message: reply.message };
    const isKept = (await closeCard(api, card, SAY.texts.edited)) && (await isFound(reply));
    yield isKept ? ok(SAY.edited) : failed(SAY.notEdited);
  },
};

export const privateThreads: Check = {
  id: 'live.private_threads',
  title: 'Private threads',
  async *run(visit) {
    const { api, must, handle } = slackFor(visit);
    const read = await must(THREADS.doing('private'), readSomeThread(api, visit.need('joined'), 'private'));
    yield read === 'replies' ? ok(SAY.privateRead) : unsettled(SAY.noPrivateThread(handle));
  },
};

export const mentions: Check = {
  id: 'live.mentions',
  title: 'Mentions',
  async *run(visit) {
    const slack = slackFor(visit);
    const owner = visit.need('owner');
    const [text = ''] = compose({ markdown: SAY.texts.quoted(owner) });
    const isInert = (await blocksOnceSent(visit, slack.api, text)).includes(`&lt;@${owner}&gt;`);
    yield isInert ? ok(SAY.escaped) : failed(SAY.notEscaped);
    yield unsettled(SAY.rendering(slack.handle));

    // The runtime sends no markdown block, so one is added to a post of its own kind, and no outcome is a fault.
    const block = { type: 'markdown', text: SAY.texts.markdown(owner) };
    const adding: Transport = (method, args) =>
      slack.transport(method, Array.isArray(args.blocks) ? { ...args, blocks: args.blocks.concat(block) } : args);
    const blocks = await blocksOnceSent(visit, patientApi(adding, visit), SAY.texts.root).catch(() => undefined);
    yield blocks ? note(SAY.inMarkdown(blocks.includes(`"user_id":"${owner}"`))) : skipped(SAY.noMarkdown);
  },
};

/** As JSON, since Slack may give blocks back in another form than they were sent in. */
async function blocksOnceSent(visit: Visit, api: SlackApi, text: string): Promise<string> {
  const { conversation, message } = await post(visit, api, text);
  const { blocks } = await readBack(slackFor(visit), conversation, message, message);
  return JSON.stringify(blocks ?? []);
}

/** The only way that a live check posts, and it leads only to the owner's DM. */
async function post(visit: Visit, api: SlackApi, text: string, thread?: string) {
  const litter = litterOf(visit);
  const owner = visit.need('owner');
  const conversation = (litter.direct ??= await slackFor(visit).must(SAY.doing.open, openDirect(api, owner)));
  const destination: Destination = thread ? { conversation, thread } : { person: owner };
  const made: { post: Post; message?: string } = {
    post: { key: `doctor ${randomUUID()}`, destination, notBefore: visit.clock.now() },
  };
  litter.posts.push(made);
  const outcome = await sendPost(api, made.post, text);
  if (outcome.type === 'sent') return { ...Object.assign(made, { message: outcome.message }), conversation };
  if (outcome.type === 'unknown') throw new Verdict(failed(SAY.notPosted('no clear answer')));
  litter.posts.pop();
  throw new Verdict(failed(SAY.notPosted(outcome.type === 'refused' ? outcome.code : outcome.cause.code)));
}

async function readBack({ api, must }: SlackLink, channel: string, thread: string, message: string) {
  const args = { channel, ts: thread, include_all_metadata: true };
  const { messages } = await must(SAY.doing.readBack, api.call('conversations.replies', args, Replies));
  const found = messages.find(({ ts }) => ts === message);
  if (!found) throw new Verdict(failed(SAY.notFound([])));
  return found;
}
