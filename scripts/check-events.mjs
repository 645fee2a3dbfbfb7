// Runs the event parser over Slack payloads that others have published, and compares what it makes of each with
// what is expected here. Usage: node scripts/check-events.mjs FOLDER
import assert from 'node:assert/strict';
import { readdirSync, readFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { incomingOf } from '../dist/slack/events.js';

const IGNORED = 'ignored';
const EXPECTED = {
  'log01-message': 'posted 1766458026.240809 mention',
  'log02-app_mention': 'posted 1766458026.240809 mention',
  'log03-message': 'posted 1766458031.859009 in 1766458026.240809',
  'log04-message-bot': IGNORED, // the assistant's own post
  'log05-message_changed': IGNORED, // and its own edits
  'log06-message_changed': IGNORED,
  'log07-app_context_changed': IGNORED,
  'log08-message': 'posted 1771460600.222190 direct',
  'log09-app_home_opened': IGNORED,
  'log10-message': IGNORED, // from Slack itself
  'log11-message': 'posted 1786120899.208429 table',
  'replay-actions-reactions mention': 'posted 1767326125.870439 mention',
  'replay-actions-reactions action': IGNORED, // there are no buttons, reactions, slash commands or modals
  'replay-actions-reactions reaction': IGNORED,
  'replay-actions-reactions staticSelectAction': IGNORED,
  'replay-actions-reactions radioButtonsAction': IGNORED,
  'replay-slash-commands slashCommand': IGNORED,
  'replay-slash-commands slashCommandWithArgs': IGNORED,
  'replay-slash-commands viewSubmission': IGNORED,
  'replay-channel-mention mention': 'posted 1773327463.619929 mention',
  'replay-dm directDM': 'posted 1771442483.260129 direct',
  'replay-dm followUp': 'posted 1771442498.377609 direct',
  'replay-member-joined-channel memberJoinedChannel': IGNORED, // no input: a listener starts a recheck
  'replay-member-joined-channel mention': 'posted 1772518347.953719 mention',
  'events_shared_channels-join_event_body': IGNORED,
  'events_shared_channels-valid_event_body': 'posted 1595926230.009600 mention',
  'message_bot-bot_message_event_payload': 'posted 1610261539.000900 app',
  'message_bot-classic_bot_message_event_payload': 'posted 1610262363.001600 app',
  'message_bot-user_message_event_payload': 'posted 1610261659.001400',
  message_changed: 'seen 1665102338.901939',
  message_deleted: 'deleted 1665368619.804829',
  message_file_share: 'posted 1652227646.593159 file',
  message_thread_broadcast: 'posted 1633670813.007500 in 1633663824.000500',
  ChannelIdChangedPayload: IGNORED,
  ChannelSharedPayload: IGNORED,
  MemberJoinedChannelPayload: IGNORED,
  UserChangePayload: IGNORED,
};

function summary(name, body) {
  const user = name.startsWith('events_shared') ? 'W111' : 'U00FAKEBOT01';
  const incoming = incomingOf(body, { team: 'T', user, bot: 'B00FAKEBOT01' });
  if (!incoming) return IGNORED;
  const { id, thread, text = '', ...message } = incoming.message ?? incoming;
  const [ts] = id.split('@');
  const traits = {
    [`in ${thread.thread}`]: thread.thread !== ts,
    mention: message.mentionsAssistant,
    direct: message.direct,
    app: message.fromApp,
    file: text.includes('[attached file'),
    table: text.includes('| Samsung | QB55C | 3 |'),
  };
  return [incoming.type, ts, ...Object.keys(traits).filter((trait) => traits[trait])].join(' ');
}

const isPayload = (value) =>
  Boolean(value?.event ?? value?.command ?? /^(?:block_actions|view_submission)$/.test(value?.type));
const folder = process.argv[2];
const actual = {};
for (const file of readdirSync(folder, { recursive: true, encoding: 'utf8' }).filter((path) =>
  path.endsWith('.json'),
)) {
  const [name, content] = [basename(file, '.json'), JSON.parse(readFileSync(join(folder, file), 'utf8'))];
  const payloads = [[name, content], ...Object.entries(content).map(([key, value]) => [`${name} ${key}`, value])];
  for (const [key, body] of payloads) if (isPayload(body)) actual[key] = summary(key, body);
}
assert.deepEqual(actual, EXPECTED);
console.log(`${Object.keys(actual).length} payloads are parsed as expected`);
