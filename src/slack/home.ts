// A Home as Block Kit, and its publication.
import { z } from 'zod';
import type { HomePress, Read } from '../actors/channel.js';
import type { HomeEntry, HomePage } from '../actors/home/page.js';
import { HOME } from '../wording/home.js';
import type { SlackApi } from './api.js';
import { compose } from './compose.js';
import type { Identity } from './identity.js';
import { permalink } from './links.js';
import { SlackId } from './messages.js';
import { linked } from './mrkdwn.js';

const MAX_BLOCKS = 100;
const DETAIL_CHARS = 200;
const HOME_BUTTON = 'threadwork_home';

const Pressed = z.object({
  type: z.literal('block_actions'),
  user: z.object({ id: SlackId }),
  actions: z.tuple([z.object({ action_id: z.literal(HOME_BUTTON), value: z.string().max(100) })]),
});

/** The press that a payload carries, if it is of a button on a Home. */
export function homePressOf(body: unknown): HomePress | undefined {
  const { data } = Pressed.safeParse(body);
  return data && { by: data.user.id, value: data.actions[0].value };
}

export function publishHome(api: SlackApi, self: Identity, account: string, page: HomePage): Promise<Read<unknown>> {
  const body = page.sections.flatMap(({ title, entries }) => [
    { type: 'header', text: plain(title) },
    ...entries.flatMap((entry) => blocksOf(entry, self)),
  ]);
  const end = [{ type: 'divider' }, { type: 'context', elements: [plain(page.footer)] }];
  const view = { type: 'home', blocks: [...body.slice(0, MAX_BLOCKS - end.length), ...end] };
  return api.call('views.publish', { user_id: account, view }, z.unknown());
}

function blocksOf({ markdown, details = [], link, button }: HomeEntry, self: Identity): object[] {
  const [text, rest] = compose({ markdown });
  if (text === undefined) return [];
  const facts = [...details, ...(rest ? [HOME.cut] : [])].join(' · ');
  const pointer = link && linked(permalink(self, link), link.label);
  const elements = [
    ...(facts ? [plain(Array.from(facts).slice(0, DETAIL_CHARS).join(''))] : []),
    ...(pointer ? [mrkdwn(pointer)] : []),
  ];
  const accessory = button && {
    type: 'button',
    action_id: HOME_BUTTON,
    text: plain(button.label),
    value: button.value,
  };
  return [
    { type: 'section', text: mrkdwn(text), accessory },
    ...(elements.length > 0 ? [{ type: 'context', elements }] : []),
  ];
}

function plain(text: string) {
  return { type: 'plain_text', text, emoji: false };
}

function mrkdwn(text: string) {
  // `verbatim` stops Slack from making links and mentions out of plain words.
  return { type: 'mrkdwn', text, verbatim: true };
}
