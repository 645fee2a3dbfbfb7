import { expect, test } from 'vitest';
import { DIGEST } from '../../src/wording/digest.js';
import { say } from '../support/messages-api.js';
import { startTasks, UPDATE } from '../support/tasks.js';
import { PEOPLE, ROOMS } from '../support/world.js';

const { founder, treasurer, producer, crew } = PEOPLE;
const { general, finance } = ROOMS;
const DAY = 86_400_000;

const digestsIn = (w) =>
  w.slack
    .posts(w.slack.directWith(founder))
    .filter(({ thread_ts }) => !thread_ts)
    .map(({ text }) => text);

test('`digest` tells the owner alone, by DM, of what they may read', async () => {
  const w = await startTasks();
  const direct = w.slack.directWith(founder);
  expect((await w.exchange(direct, founder, 'digest')).replies).toEqual([DIGEST.nothing]);

  w.model.script = () => ({ ...say('It is free.'), usage: { input_tokens: 100_000, output_tokens: 10_000 } });
  const hall = await w.exchange(general, treasurer, 'Is the hall free?');
  w.say(general, crew, `<@${treasurer}> it needs a ramp`, hall);
  await w.exchange(w.slack.open('private', [treasurer, producer]), producer, 'We expect marzipan');
  await w.exchange(w.slack.directWith(treasurer), treasurer, 'More marzipan');
  const review = await w.exchange(general, treasurer, 'done badges');
  const { reached, release } = w.model.hold('offer');
  const held = w.ask(finance, treasurer, 'What is the offer?');
  await reached;
  w.slack.join(finance, crew, { eventLost: true });
  release();
  await w.atRest(held);

  expect((await w.exchange(general, treasurer, 'digest')).replies).toEqual([DIGEST.ownerOnly]);
  expect((await w.exchange(general, founder, 'Digest, please')).replies).toEqual([DIGEST.byDirect]);
  const link = ({ conversation, thread }, name) => `/archives/${conversation}/p${thread.replace('.', '')}|#${name}>`;
  expect(
    digestsIn(w).map((text) =>
      text
        .replace(/<https:\/\/[^/]+/g, '')
        .split('\n')
        .filter(Boolean),
    ),
  ).toEqual([
    [
      expect.stringMatching(/^\*Your digest\* since \w{3} \d+ \w{3} at \d\d:\d\d$/),
      '*Open reviews*',
      `• In ${link(review, 'general')}, Tess Treasurer asked: “done badges”`,
      '    • Waiting for Casey Crew to approve the change.',
      '*Held*',
      `• In ${link(held, 'finance')}, Tess Treasurer asked: “What is the offer?”`,
      '    • I withheld a draft before I replied.',
      '*Finished*',
      `• In ${link(hall, 'general')}, Tess Treasurer asked: “Is the hall free?”`,
      '    • Casey Crew added: “@Tess Treasurer it needs a ramp”',
      expect.stringMatching(/^\*Model spend\*, for everyone: \$1\.50 for 550,0\d\d tokens\.$/),
    ],
  ]);

  // While the approved change is being made, it is neither open nor finished.
  const writing = new Promise<() => void>((resolve) =>
    w.sandbox.intercept(UPDATE, ({ apply, respond }) => resolve(() => respond(apply()))),
  );
  w.slack.press(general, w.cards(general)[0]!, crew, 'Approve');
  const finish = await writing;
  await w.exchange(general, founder, 'digest');
  expect(digestsIn(w)[1]).toMatch(/^.*\n\n\*Waiting\*\n\n.*“done badges”\n.*finishing up\.\n\n.*none recorded\.$/);
  finish();
  await w.atRest(review);
  const asked = await w.exchange(direct, founder, 'digest');
  expect([asked.replies, digestsIn(w)[2]]).toEqual([
    [DIGEST.here],
    expect.stringMatching(/^.*\n\n\*Finished\*\n\n.*“done badges”\n.*Approved by Casey Crew\.\n\n.*none recorded\.$/),
  ]);
  // Neither in its thread nor under the digest itself is a model told any of it.
  await w.exchange(direct, founder, 'What did that say?', asked);
  const posted = w.slack.posts(direct).find(({ text }) => text.includes('$1.50'))!;
  await w.exchange(direct, founder, 'And this?', { thread: posted.ts });
  const { requests, routings, brokerings } = w.model;
  expect([...requests, ...routings, ...brokerings].filter(({ raw }) => /Model spend|Your digest/.test(raw))).toEqual(
    [],
  );

  const refused = await w.exchange(general, treasurer, 'due badges tomorrow');
  await w.press(refused, w.cards(general).at(-1), crew, 'Reject');
  await w.exchange(general, founder, 'digest');
  expect(digestsIn(w).at(-1)).toMatch(/\*Finished\*\n\n.*“due badges tomorrow”\n.*Rejected by Casey Crew\./);

  w.slack.remove(general, hall.ts);
  await w.acknowledged();
  expect(await w.stored()).not.toContain('Is the hall free');
});

test('a scheduled digest is sent once, across a kill, downtime and a change of the clocks', async () => {
  const w = await startTasks({ config: { digest: { every: 'day', at: '09:00' } }, start: false });
  // Britain's clocks go forward on the last Sunday in March, so 09:00 is then an hour earlier.
  const end = new Date(Date.UTC(new Date().getUTCFullYear() + 1, 2, 31));
  const sunday = end.getTime() - end.getUTCDay() * DAY;
  function restartAt(hours) {
    // Slack's clock moves too.
    w.slack.nextTs(`${sunday / 1000 + hours * 3600}.000000`);
    return w.restartLater(sunday + hours * 3_600_000 - Date.now());
  }
  await restartAt(-84);
  await w.exchange(general, treasurer, 'Is the hall free?');

  // Three mornings were missed. The process then dies with their one post taken, and no receipt.
  const taken = new Promise((resolve) => w.sandbox.intercept('chat.postMessage', ({ apply }) => resolve(apply())));
  await restartAt(-12);
  await taken;
  await restartAt(7.5);
  const chores = async () => (await w.notices()).filter(({ key }) => key.startsWith('digest-'));
  await expect.poll(chores).toMatchObject([{ outcome: 'sent', reconciled: true }]);
  await w.exchange(general, crew, 'Where is the van?');
  expect(digestsIn(w)).toEqual([expect.stringContaining('hall')]);

  await restartAt(8.5);
  await expect.poll(async () => (await chores()).length).toBe(2);
  expect(digestsIn(w).map((text) => text.match(/“.*”/g))).toEqual([['“Is the hall free?”'], ['“Where is the van?”']]);
});
