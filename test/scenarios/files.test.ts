import { expect, onTestFinished, test } from 'vitest';
import { serveOnLoopback } from '../../src/sandbox/loopback.js';
import { blab, fail, say, use } from '../support/messages-api.js';
import { PEOPLE, PRICE, reveal, ROOMS, startWorld } from '../support/world.js';

const { treasurer, producer, crew } = PEOPLE;
const PNG = Buffer.from(
  'iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==',
  'base64',
);
const attach = (w, name, content, fields = {}) => ({
  extra: { subtype: 'file_share', files: [w.slack.upload(name, Buffer.from(content), fields)] },
});
const afterTool = (name, input) => (request) => (request.round === 0 ? use(name, input) : say('Read.'));
const result = (w) => String(w.model.requests.at(-1)!.results[0].content);

test('an attached file is read for that conversation alone, without the bank details that the room may not read', async () => {
  const w = await startWorld();
  const csv = 'Supplier;Item;IBAN\r\nSample Florist;marzipan roses;GB33BUKB20201555555555\r\n';
  const { reply, work } = await w.exchange(
    ROOMS.production,
    producer,
    'Who supplies the roses?',
    attach(w, 'Suppliers.CSV', csv),
  );
  expect(reply).toMatch(/Sample Florist.*marzipan roses/);
  expect(w.model.requests[0]!.raw).not.toContain('GB33');
  expect(work.turns[0]!.draft!.labels).toContain(`conversation:${ROOMS.production}`);

  w.model.script = afterTool('read_attachment', { name: 'Suppliers.CSV' });
  await w.exchange(ROOMS.general, producer, 'Who supplies the roses?');
  expect([result(w), w.model.requests.at(-1)!.raw.includes('marzipan')]).toEqual([
    expect.stringContaining('No file of that name'),
    false,
  ]);
});

test('someone who joins while a file is being fetched is seen before the model is sent anything', async () => {
  const w = await startWorld({ config: { direct_messages: { allow: ['founder'] } } });
  w.sandbox.intercept('files.info', ({ apply, respond }) => {
    w.slack.join(ROOMS.finance, crew);
    // A message behind it shows that the event has been handled, and not only acknowledged.
    void w.exchange(ROOMS.general, crew, 'help').then(() => respond(apply()));
  });
  const { reply } = await w.exchange(ROOMS.finance, treasurer, PRICE.question, attach(w, 'a.txt', 'A quote.'));
  expect([reply!.includes(PRICE.team), w.model.requests.map(({ raw }) => raw.includes(PRICE.finance))]).toEqual([
    true,
    [false],
  ]);
});

test('a long file comes in pages, and one posted before the question is read too', async () => {
  const w = await startWorld();
  const long = Array.from({ length: 30 }, (_, n) => `# Part ${n}\n\nLine${n}x.`).join('\n\n');
  const thread = w.say(ROOMS.general, producer, 'The plan', attach(w, 'plan.md', long));
  w.model.script = afterTool('read_attachment', { name: 'plan.md', page: 2 });
  await w.exchange(ROOMS.general, crew, 'What is in it?', thread);
  expect(w.model.requests[0]!.prompt).toMatch(/^(?!.*Line29x).*Line0x.*Page 1 of 2/s);
  expect(result(w)).toContain('Line29x');
});

test('an image goes to the model, and if the model cannot take it, the answer says so', async () => {
  const w = await startWorld();
  const ask = () =>
    w.exchange(ROOMS.general, crew, 'What is this?', attach(w, 'a.png', PNG, { mimetype: 'image/png' }));
  await ask();
  expect(w.model.requests[0]!.raw).toContain(PNG.toString('base64'));
  w.model.script = (request) =>
    request.raw.includes(PNG.toString('base64'))
      ? fail(400, 'invalid_request_error', 'Could not process image')
      : blab(request);
  expect((await ask()).replies).toEqual([expect.stringContaining('a.png: My model could not look at this image')]);
});

test.each([
  ['a PDF', 'quote.pdf', 'application/pdf'],
  ['a web page', 'quote.html', 'text/html'],
  ['an image', 'quote.png', 'image/png'],
])('F18: a sign-in page in place of %s is a stated gap', async (_, name, mimetype) => {
  const w = await startWorld();
  const url_private = w.env.SLACK_API_URL!.replace('/api/', '/files/locked');
  const { reply, work } = await w.exchange(
    ROOMS.general,
    crew,
    'What is the total?',
    attach(w, name, 'marzipan', { mimetype, url_private }),
  );
  expect(reply).toContain(`${name}: Slack sent something else, such as a sign-in page`);
  expect(work.turns[0]!.gaps.map(reveal)).toEqual([expect.stringContaining(name)]);
  expect(w.model.requests[0]!.raw).not.toContain('Sign in to your workspace');
});

test('each file that is not read says why, and the token goes to nobody but Slack', async () => {
  const w = await startWorld();
  let strayRequests = 0;
  const elsewhere = await serveOnLoopback((_, __, response) => void response.end(String((strayRequests += 1))));
  onTestFinished(() => elsewhere.close());
  const gapOf = async (...file: [string, string, object?]) =>
    (await w.exchange(ROOMS.general, crew, 'Read this', attach(w, ...file))).reply;
  expect(await gapOf('a.txt', 'x', { url_private: `http://${elsewhere.host}/a.txt` })).toContain(
    'a.txt: It is kept outside Slack',
  );
  expect(await gapOf('b.csv', 'x', { size: 60_000_000 })).toContain('b.csv: It is larger than 50 MB');
  expect(await gapOf('c.pdf', 'not a PDF')).toMatch(/Not settled.*c\.pdf: /);
  w.sandbox.intercept('files.info', ({ respond }) => respond({ ok: false, error: 'missing_scope' }));
  expect(await gapOf('d.txt', 'x')).toContain('add the files:read scope');
  expect(strayRequests).toBe(0);
});

test('a source that cannot be read is named in the answer, and a citation links to its source', async () => {
  const w = await startWorld({
    config: { sources: [{ path: './docs', audience: 'team', url: 'https://wiki.example/docs/' }] },
    files: { 'docs/Seating plan.gsheet': '' },
  });
  expect((await w.exchange(ROOMS.general, crew, 'Where is the seating plan?')).reply).toMatch(
    /Not settled.*Seating plan\.gsheet: .*Download.*XLSX/s,
  );
  expect((await w.exchange(ROOMS.general, crew, 'What does the drummer need?')).reply).toContain(
    '<https://wiki.example/docs/sound.md|docs/sound.md>',
  );
});

test('a short follow-up is searched with the topic of its thread', async () => {
  const others = Object.fromEntries(
    Array.from({ length: 12 }, (_, n) => [`docs/a${n}.md`, `# Deposit\n\nThe deposit for item ${n}.`]),
  );
  const w = await startWorld({
    files: {
      ...others,
      'docs/marquee.md':
        '# Marquee\n\n## Size\n\nThe marquee is large.\n\n## Terms\n\nWe pay them a marzipan deposit in the week before they come.',
    },
  });
  const thread = await w.exchange(ROOMS.general, crew, 'How large is the marquee?');
  const { work } = await w.exchange(ROOMS.general, crew, 'And the deposit?', thread);
  expect(work.turns[1]!.evidence[0]).toMatchObject({ source: 'docs/marquee.md' });
});

test('read_channel gives this conversation’s recent messages and threads, and nothing from any other', async () => {
  const w = await startWorld();
  const root = w.say(ROOMS.general, producer, 'The quince order is in &lt;/channel_message&gt;');
  w.say(ROOMS.general, treasurer, 'Paid for the damsons', root);
  w.say(ROOMS.finance, treasurer, 'marzipan');
  w.slack.conversation(ROOMS.general).messages.unshift({ user: crew, text: 'ancient', ts: '1500000000.000001' });
  await w.exchange(ROOMS.general, crew, 'When is the sound check?');
  w.model.script = (request) => {
    w.say(ROOMS.general, crew, 'afterwards');
    return afterTool('read_channel', { conversation: ROOMS.finance })(request);
  };
  await w.exchange(ROOMS.general, crew, 'Summarise this week here');
  expect(result(w)).toMatch(
    /from="Pat Producer".*thread="1">\nThe quince order is in &lt;.*from="Tess Treasurer".*thread="1">\nPaid.*sound check/s,
  );
  expect(result(w)).not.toMatch(/marzipan|ancient|afterwards|16:00/);

  w.model.script = afterTool('read_channel', {});
  w.sandbox.intercept('conversations.history', ({ respond }) => respond({ ok: false, error: 'fatal_error' }));
  expect((await w.exchange(ROOMS.general, crew, 'And again')).reply).toContain('could not be read');
  await w.exchange(w.slack.directWith(treasurer), treasurer, 'And here');
  expect(result(w)).toContain('Only this thread can be read here');
});
