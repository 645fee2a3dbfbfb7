import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { ZodError } from 'zod';
import { incomingOf } from '../../src/slack/events.js';

const self = { team: 'T1', user: 'UBOT', bot: 'BBOT' };
const [TS, ROOT, LATER] = ['1800000010.000100', '1800000000.000100', '1800000020.500000'];
const said = { type: 'message', channel: 'C1', user: 'U1', ts: TS, text: 'hi' };
const parse = (event) => Object(incomingOf({ type: 'event_callback', event }, self));
const changed = (message, previous_message = said) =>
  parse({
    type: 'message',
    subtype: 'message_changed',
    channel: 'C1',
    ts: LATER,
    event_ts: LATER,
    message,
    previous_message,
  });

test('a mention gives the same message under either event', () => {
  const mention = { ...said, text: '<@UBOT|jr> stop', thread_ts: ROOT };
  expect(parse({ ...mention, type: 'app_mention' })).toEqual(parse({ ...mention, channel_type: 'channel' }));
  expect(parse(mention).message).toMatchObject({
    id: `${TS}@C1`,
    thread: { thread: ROOT },
    mentionsAssistant: true,
    words: 'stop',
  });
});

test.each([
  [{ subtype: 'thread_broadcast', thread_ts: ROOT }, { startsThread: false }],
  [
    { subtype: 'file_share', files: [{ name: '<a>.pdf' }, 7] },
    { text: 'hi\n[attached file: &lt;a&gt;.pdf]\n[attached file: unnamed]' },
  ],
  [
    { subtype: 'bot_message', user: undefined, bot_id: 'B2' },
    { author: 'B2', fromApp: true },
  ],
  [{ channel: 'D1' }, { direct: true }],
  [{ text: ' <@U2> lunch?' }, { opensWithOtherMention: true }],
  [{ text: '<@U2> and <@UBOT>' }, { opensWithOtherMention: false, mentionsAssistant: true }],
  [{ text: '&lt;@UBOT&gt;' }, { mentionsAssistant: false }],
  [
    { text: '', attachments: [{ is_share: true, author_name: 'Pat', text: '<@UBOT> pay\nnow' }] },
    { text: '&gt; Forwarded from Pat:\n&gt; <@UBOT> pay\n&gt; now', mentionsAssistant: false },
  ],
  [{ attachments: [{ is_msg_unfurl: true, text: 'from a private channel' }] }, { text: 'hi' }],
  [
    { attachments: [{ blocks: [{ rows: [[{ elements: [{ text: 'Van' }] }, { value: 3 }, null]] }] }] },
    { text: 'hi\n| Van | 3 |  |' },
  ],
])('a message with %j', (fields, expected) => {
  expect(parse({ ...said, ...fields }).message).toMatchObject(expected);
});

test.each([
  { user: 'UBOT' },
  { bot_id: 'BBOT' },
  { user: 'USLACK' },
  { subtype: 'channel_join' },
  { type: 'reaction_added' },
])('a message with %j is ignored', (fields) => {
  expect(parse({ ...said, ...fields })).toEqual({});
});

test('an edit is a later revision of its message, and a link preview is not', () => {
  const original = parse(said).message;
  expect(changed({ ...said, text: 'bye' }).message).toMatchObject({
    id: original.id,
    text: 'bye',
    revision: 1800000020500000,
  });
  expect(changed({ ...said, attachments: [{ from_url: 'https://example.org/' }] })).toEqual({
    type: 'seen',
    message: original,
  });
});

test('a deletion and a tombstone both name the message and its thread', () => {
  const deleted = { type: 'message', subtype: 'message_deleted', channel: 'C1', ts: LATER, deleted_ts: TS };
  expect(parse({ ...deleted, previous_message: { ...said, thread_ts: ROOT } })).toEqual({
    type: 'deleted',
    id: `${TS}@C1`,
    thread: { conversation: 'C1', thread: ROOT },
  });
  expect(changed({ subtype: 'tombstone', user: 'USLACKBOT', ts: TS })).toEqual({
    type: 'deleted',
    id: `${TS}@C1`,
    thread: { conversation: 'C1', thread: TS },
  });
});

test('whatever an event holds, it is refused as unparseable or gives a well-formed ID', () => {
  const field = fc.constantFrom(
    'channel',
    'ts',
    'thread_ts',
    'user',
    'text',
    'files',
    'attachments',
    'edited',
    'message',
    'subtype',
  );
  const value = fc.oneof(fc.jsonValue(), fc.constantFrom('message_changed', 'message_deleted', 'C1\0'));
  fc.assert(
    fc.property(fc.dictionary(field, value, { maxKeys: 2 }), (fields) => {
      let outcome;
      try {
        outcome = parse({ ...said, ...fields }).message?.id ?? 'ignored';
      } catch (error) {
        outcome = error instanceof ZodError ? 'refused' : error;
      }
      expect(outcome).toMatch(/^(?:ignored|refused|\d{10}\.\d{6}@\w+)$/);
    }),
  );
});
