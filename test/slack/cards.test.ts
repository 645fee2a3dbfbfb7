import * as fc from 'fast-check';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { z } from 'zod';
import { buttonsOn } from '../../src/sandbox/blocks.js';
import { PEOPLE, ROOMS } from '../../src/sandbox/sample-team.js';
import { buttonsBlock, sectionsOf } from '../../src/slack/cards.js';
import { compose, PART_CHARS } from '../../src/slack/compose.js';
import { SavingReceiver } from '../../src/slack/receiver.js';
import { keepConnected } from '../../src/slack/socket.js';
import { memoryLog } from '../support/basics.js';
import { linkToSandbox } from '../support/slack-link.js';

const { founder, crew } = PEOPLE;
const { general } = ROOMS;
const LONG = Array.from({ length: 400 }, (_, n) => `Sample line ${n}`).join('\n');

async function withCard(text = 'Move it?') {
  const link = await linkToSandbox();
  const thread = link.slack.say(general, crew, 'hello');
  const post = { key: 'k', destination: { conversation: general, thread }, notBefore: Date.now(), buttons: 'p1' };
  const message: string = Object(await link.channel.send(post, text)).message;
  return { ...link, thread, post, message, card: () => Object(link.slack.posts(general)[0]) };
}

describe('a card', () => {
  test.each([
    ['a <!here>', ' a &lt;!here&gt;'],
    ['> a', '\n> a'],
    ['```\na\n```', '\n```\na\n```'],
  ])('mentions its deciders before %j', (markdown, rest) => {
    expect(compose({ mention: [crew, founder], markdown })).toEqual([`<@${crew}> <@${founder}>${rest}`]);
  });

  test('holds all of a long text in one message, above Approve and Reject, and can be found', async () => {
    const { channel, post, message, card } = await withCard(LONG);
    const { blocks, text } = card();
    expect(blocks.map((block) => block.type)).toEqual(['section', 'section', 'section', 'actions']);
    expect(blocks.flatMap((block) => block.text?.text ?? []).join('\n')).toBe(LONG);
    expect(text.length).toBeLessThan(4000);
    expect(buttonsOn(card())).toMatchObject([
      { text: { text: 'Approve' }, value: 'p1' },
      { text: { text: 'Reject' }, value: 'p1' },
    ]);
    expect(await channel.find(post)).toEqual({ type: 'found', message });
  });

  test.each(['metadata', 'blocks'])('loses its buttons when closed, and is still found with no %s', async (mark) => {
    const { channel, post, message, card } = await withCard();
    await channel.closeCard!({ key: post.key, conversation: general, message }, `Approved.\n${LONG}`);
    expect([card().text.slice(0, 9), buttonsOn(card())]).toEqual(['Approved.', []]);
    Reflect.deleteProperty(card(), mark);
    expect(await channel.find(post)).toEqual({ type: 'found', message });
  });

  test('is cut only between lines and outside code, and loses no line', () => {
    const line = fc.tuple(fc.constantFrom('word ', 'a<b ', '[x](https://example.org/) ', '😀'), fc.nat(120));
    const lines = fc.array(
      line.map(([word, times]) => word.repeat(times)),
      { maxLength: 8 },
    );
    const block = fc.tuple(lines, fc.constantFrom('', '```')).map(([all, fence]) => [fence, ...all, fence].join('\n'));
    fc.assert(
      fc.property(fc.array(block, { minLength: 1, maxLength: 5 }), (blocks) => {
        const reply = { mention: [crew], markdown: `a\n\n${blocks.join('\n')}` };
        const text = compose({ ...reply, knownUrls: new Set(['https://example.org/']) }).join('\n');
        const sections = sectionsOf(text);
        for (const section of sections) {
          expect(section.length).toBeLessThanOrEqual(PART_CHARS);
          expect(section.trim()).not.toBe('');
          expect(section.split('\n').filter((one) => one === '```').length % 2).toBe(0);
        }
        const filled = (all: string) => all.split('\n').filter((one) => one.trim());
        expect(sections.flatMap(filled)).toEqual(filled(text));
      }),
      { numRuns: 60 },
    );
  });

  test.each([
    ['a value that is too long', buttonsBlock('x'.repeat(2001))],
    ['an empty value', buttonsBlock('')],
    ['no buttons', { type: 'actions', elements: [] }],
    ['one action twice', { type: 'actions', elements: Array(2).fill(buttonsBlock('a').elements[0]) }],
  ])('is refused by the sandbox with %s', async (_, block) => {
    const { api } = await linkToSandbox();
    const sent = await api.call('chat.postMessage', { channel: general, text: 'a', blocks: [block] }, z.unknown());
    expect(sent).toMatchObject({ code: 'invalid_blocks' });
  });
});

test('typed brackets mention nobody', async () => {
  const { channel } = await linkToSandbox();
  expect(channel.mentionsIn!(`<@${crew}> <@W1|sam> <@${crew}> &lt;@${founder}&gt;`)).toEqual([crew, 'W1']);
});

describe('a press', () => {
  async function listening() {
    const link = await withCard();
    const { sandbox, access, clock, self } = link;
    const [log, press, onGap, onAck] = [memoryLog(), vi.fn(async () => {}), vi.fn(), vi.fn()];
    const connect = (events, signal) => keepConnected({ ...events, access, clock, log }, signal);
    const receiver = new SavingReceiver({ connect, self, log, press, onGap, save: vi.fn(), onRateLimited: vi.fn() });
    void receiver.start();
    onTestFinished(() => receiver.stop());
    await vi.waitFor(() => expect(onGap).toHaveBeenCalled(), 5000);
    await sandbox.until(() => sandbox.socket.unacknowledged.size === 0);
    sandbox.socket.onAck = onAck;
    /** A link keeps its order, so whatever was acknowledged before this has arrived by its end. */
    const roundTrip = async () => {
      const probe = { type: 'shortcut' };
      sandbox.socket.interact(probe);
      await sandbox.until(() => onAck.mock.calls.some(([payload]) => payload === probe));
    };
    return { ...link, press, onAck, roundTrip };
  }

  test.each([
    ['Approve', true],
    ['Reject', false],
  ])('of %s is acknowledged once it is saved, and no sooner', async (label, approves) => {
    const { slack, thread, message, press, onAck, roundTrip } = await listening();
    let saved = () => {};
    press.mockReturnValue(new Promise((resolve) => (saved = resolve)));
    const payload = slack.press(general, message, founder, label);
    await roundTrip();
    expect(press.mock.calls).toEqual([
      [{ by: founder, approves, value: 'p1', conversation: general, message, thread }],
    ]);
    expect(onAck).not.toHaveBeenCalledWith(payload);
    saved();
    await roundTrip();
    expect(onAck).toHaveBeenCalledWith(payload);
  });

  test('that cannot be saved is neither acknowledged nor sent again', async () => {
    const { sandbox, slack, clock, message, press, onAck, roundTrip } = await listening();
    press.mockRejectedValue(new Error('disk full'));
    const payload = slack.press(general, message, founder, 'Approve');
    await roundTrip();
    sandbox.socket.cut();
    await vi.waitFor(() => {
      clock.advance(100);
      expect(sandbox.socket.connections).toBe(2);
    }, 5000);
    await roundTrip();
    expect(press).toHaveBeenCalledTimes(1);
    expect(onAck).not.toHaveBeenCalledWith(payload);
  });

  test.each([
    ['of another button', { type: 'block_actions', actions: [{ action_id: 'other', value: 'p1' }] }],
    ['by nobody', { type: 'block_actions', actions: buttonsBlock('p1').elements.slice(1) }],
    ['in a form', { type: 'view_submission' }],
  ])('%s is acknowledged and ignored', async (_, payload) => {
    const { sandbox, press, onAck, roundTrip } = await listening();
    sandbox.socket.interact(payload);
    await roundTrip();
    expect(onAck).toHaveBeenCalledWith(payload);
    expect(press).not.toHaveBeenCalled();
  });
});
