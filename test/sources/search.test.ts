import * as fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { Gate, Labelled } from '../../src/access/gate.js';
import { SearchIndex } from '../../src/sources/search-index.js';
import { termOf, termsOf, wordsOf } from '../../src/language/terms.js';

const TEAM = ['team'];

function indexOf(files) {
  const index = new SearchIndex(TEAM);
  for (const [source, texts] of Object.entries(files)) {
    const items = [texts].flat().map((text) => (typeof text === 'string' ? { heading: '', text } : text));
    index.set(
      source,
      items.map((item, n) => new Labelled({ source, ...item }, TEAM, { source, revision: `r${n}` })),
    );
  }
  return index;
}

const find = (index, query, topic?) => new Gate(TEAM).admitAll(index.search(query, 10, topic));
const sourcesOf = (index, query, topic?) => find(index, query, topic).map(({ source }) => source);

const OFFICE = {
  'harbour.md': ['The harbour venue seats 120 guests.', 'The price at the harbour venue is 3,200 a day.'],
  'catering.md': 'The price of lunch is 18 a head, and the price of dinner is 40.',
  'leave.md': 'Parental leave lasts twelve weeks.',
  'salaries.md': 'The salary band for a senior engineer ends at 95,000.',
  'laptops.md': 'Each engineer gets a laptop.',
};

describe('match', () => {
  const matchOf = (query, source) => find(indexOf(OFFICE), query).find((hit) => hit.source === source).match;

  test('a hit keeps its labels and origin', () => {
    const [hit] = indexOf(OFFICE).search('parental', 1);
    expect(hit).toMatchObject({ labels: TEAM, origin: { source: 'leave.md', revision: 'r0' } });
  });

  test('is whole when the passage and its file name hold every word', () => {
    expect(matchOf('What is the price of catering?', 'catering.md')).toBe(1);
  });

  test('stays strong beside two junk words, and is weak for one shared word', () => {
    expect(matchOf('senior engineer salary band zxqv blorp', 'salaries.md')).toBeGreaterThan(0.5);
    expect(matchOf('Which laptop does an engineer get?', 'salaries.md')).toBeLessThan(0.5);
  });

  test('weighs a word found nowhere as a rare one', () => {
    expect(matchOf('parental zxqv', 'leave.md')).toBe(0.5);
  });
});

describe('spelling', () => {
  const found = (text, query) => find(indexOf({ ...OFFICE, 'x.md': text }), query)[0];

  test.each([
    ['Café', 'CAFE'],
    ['Cafe\u0301', 'café'],
    ['Straße', 'STRASSE'],
    ['Søren', 'soren'],
    ['Łódź', 'lodz'],
    ['İzmir', 'izmir'],
    ['ΟΔΟΣ', 'οδός'],
    ['ＶＰＮ４２', 'vpn42'],
    ['ﾎﾃﾙ', 'ホテル'],
    ['work\u00adshop', 'workshop'],
    ['7,400', '7400'],
    ['7.400,00', '7400'],
    ['7,400.50', '7400.50'],
    ["7'400", '7400'],
    ['7 400', '7400'],
    ['1,250,000', '1250000'],
    ['3rd', '03'],
    ['Maya’s', 'maya'],
    ["O'Brien", 'obrien'],
    ["l'hôtel", 'hotel'],
    ['check-in', 'checkin'],
    ['check in', 'checkin'],
    ['check-in', 'check in'],
    ['e-mail', 'email'],
    ['to-do', 'todo'],
    ['time sheets', 'timesheet'],
    ['full-time', 'full time'],
  ])('%s and %s find each other', (one, other) => {
    expect(found(`See: ${one}.`, other)).toMatchObject({ source: 'x.md', match: 1 });
    expect(found(`See: ${other}.`, one)).toMatchObject({ source: 'x.md', match: 1 });
  });

  test.each([
    ['3.5', '35'],
    ['0.125', '125'],
    ['using', 'us'],
    ['7,400', '400'],
  ])('%s is not found by %s', (text, query) => {
    expect(found(text, query)).toBeUndefined();
  });

  test.each([
    ['会议室的预订费用是每天三千元。', '预订会议室的费用是多少？'],
    ['年度预算审批流程已更新。', '预算'],
    ['東京本社の会議室は三階にあります。', '会議室はどこですか'],
    ['プロジェクトマネージャーは田中さんです。', 'マネージャー'],
    ['회의실은 삼층에 있습니다.', '회의실이 어디입니까'],
    ['출장비는 법인카드로 결제합니다.', '카드'],
    ['ห้องประชุมอยู่ที่ชั้นสามของสำนักงาน', 'ห้องประชุมอยู่ที่ไหน'],
    ['请使用VPN登录', 'vpn'],
  ])('%s is found by %s', (text, query) => {
    const others = {
      'zh.md': '员工的假期是二十天。',
      'ja.md': '休暇は二十日です。',
      'ko.md': '휴가는 이십일입니다.',
      'th.md': 'วันหยุดของพนักงาน',
    };
    const hits = find(indexOf({ ...others, 'x.md': text }), query);
    expect(hits.map(({ source }) => source)).toEqual(['x.md']);
    expect(hits[0].match).toBeGreaterThan(0.5);
  });

  test('stop words alone find only that phrase, as a weak match', () => {
    const index = indexOf({ ...OFFICE, 'band.md': 'We booked The Who.', 'other.md': 'Who has the key?' });
    expect(find(index, 'the who')).toMatchObject([{ source: 'band.md', match: 0 }]);
    expect(find(index, 'what is it?')).toEqual([]);
    expect(find(index, ' ?! ')).toEqual([]);
  });

  test('the terms of any text are those of its words', () => {
    fc.assert(
      fc.property(fc.string({ unit: 'grapheme' }), (text) => {
        expect(termsOf(text)).toEqual(wordsOf(text).flatMap((word) => termOf(word) ?? []));
      }),
    );
  });
});

describe('ranking', () => {
  test('a rare word outweighs several common ones', () => {
    const common = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`${n}.md`, 'team travel policy']));
    expect(sourcesOf(indexOf({ ...common, 'z.md': 'visa forms' }), 'team travel visa policy')[0]).toBe('z.md');
  });

  test('words together, a heading and agreeing neighbours each raise a passage', () => {
    const filler = 'one two three four five six seven eight nine';
    expect(sourcesOf(indexOf({ 'a.md': `sick ${filler} pay`, 'b.md': `${filler} sick pay` }), 'sick pay')[0]).toBe(
      'b.md',
    );
    expect(
      sourcesOf(indexOf({ 'a.md': 'visa forms', 'b.md': { heading: 'Visa', text: 'paper forms' } }), 'visa')[0],
    ).toBe('b.md');
    expect(sourcesOf(indexOf({ 'a.md': ['visa', 'lunch'], 'b.md': ['visa', 'visa'] }), 'visa')[0]).toBe('b.md');
  });

  test('words that frame a request do not decide it', () => {
    const index = indexOf({ 'a.md': 'We explain what was said.', 'b.md': 'Visa forms are upstairs.' });
    expect(sourcesOf(index, 'Explain what was said about the visa')[0]).toBe('b.md');
  });
});

describe('topic', () => {
  const TOPIC = 'How many guests does the harbour venue seat?';
  const index = indexOf(OFFICE);

  test('rescues a short follow-up, and is no part of its match', () => {
    expect(sourcesOf(index, 'and the price?')[0]).toBe('catering.md');
    expect(find(index, 'and the price?', TOPIC)[0]).toMatchObject({ text: OFFICE['harbour.md'][1], match: 1 });
  });

  test.each(['and the cost?', 'why is that?', 'how much does it cost to hire?'])(
    'is all there is to go on for "%s"',
    (query) => {
      expect(find(index, query, TOPIC)[0]).toMatchObject({ source: 'harbour.md', match: 0 });
    },
  );

  test('reaches a passage that does not name it, in a document that does', () => {
    const files = {
      ...OFFICE,
      'harbour.md': [],
      'offer.md': [
        'The harbour venue seats 120.',
        'The price is 3,200 for one whole day, paid ahead by bank transfer.',
      ],
    };
    expect(find(indexOf(files), 'and the price?', TOPIC)[0].text).toContain('3,200');
  });

  test.each([
    'What is the price of lunch?',
    'And the price of dinner?',
    'Is there parental leave?',
    'laptops?',
    'What is the pension scheme?',
    'What is the salary band for a senior engineer?',
  ])('does not drag "%s" back', (query) => {
    expect(find(index, query, TOPIC)[0]).toEqual(find(index, query)[0]);
    expect(new Set(sourcesOf(index, query, TOPIC))).toEqual(new Set(sourcesOf(index, query)));
  });
});

describe('an index file', () => {
  const HEX = '0123456789abcdef0123456789abcdef';
  const records = {
    'deals/Q3 deal.md': ['Signed on Monday.', 'Paid in full.'],
    'deals/other.md': 'Unsigned.',
    'old/Q3 deal.md': 'Void.',
  };

  test.each([
    '[Signed](<Q3 deal.md>)',
    '[Signed](./Q3%20deal.md#terms "Terms")',
    '[Signed](../deals/q3%20DEAL.md)',
    `[Signed](Q3%20deal%20${HEX}.md)`,
    `[Signed](https://www.notion.so/team/Q3-deal-${HEX}?pvs=21)`,
    'see Q3 deal.md.',
    '`Q3 deal.md`',
    '[[Q3 deal]]',
  ])('leads to the record named by %s, and not to the next in the list', (name) => {
    const index = indexOf({ ...records, 'deals/README.md': `- Lighthouse sponsorship: ${name}\n- Printing: other.md` });
    expect(find(index, 'lighthouse sponsorship')).toMatchObject([
      { source: 'deals/README.md' },
      { source: 'deals/Q3 deal.md', text: 'Signed on Monday.', match: 0 },
    ]);
  });

  test('leads to the best passage of the record', () => {
    const index = indexOf({ ...records, 'deals/index.md': '| Lighthouse sponsorship | Q3 deal.md |' });
    expect(find(index, 'lighthouse sponsorship paid')[1].text).toBe('Paid in full.');
  });

  test('may be the Notion page above a folder, but not any page with a link', () => {
    const text = '[Lighthouse](deals/other.md)';
    expect(sourcesOf(indexOf({ ...records, [`deals ${HEX}.md`]: text }), 'lighthouse')).toContain('deals/other.md');
    expect(sourcesOf(indexOf({ ...records, 'notes.md': text }), 'lighthouse')).toEqual(['notes.md']);
  });

  test.each(['Q3 deal.md', '[x](missing%zz.md)', '[x](https://example.com/other.md)', 'secret.md'])(
    'leads nowhere by %s, which is ambiguous, missing, elsewhere or forbidden',
    (name) => {
      const index = indexOf({ ...records, 'README.md': `Lighthouse: ${name}` });
      index.set('secret.md', [new Labelled({ source: 'secret.md', heading: '', text: 'Lighthouse' }, ['owner'])]);
      expect(index.search('lighthouse', 10)).toHaveLength(1);
    },
  );
});

test('results depend only on the permitted passages now held, whatever came before and in whatever order', () => {
  const NAMES = ['README.md', 'a.md', 'b.md', 'x/a.md', 'x/index.md'];
  const word = fc.constantFrom(
    ...'harbour venue price the and check-in checkin time sheet timesheet 会议室 a.md b.md'.split(' '),
  );
  const text = fc.array(word, { maxLength: 8 }).map((words) => words.join(' '));
  const passages = fc.array(
    fc.record({ heading: fc.constantFrom('', 'Venue'), text, label: fc.constantFrom('team', 'team', 'owner') }),
    { maxLength: 4 },
  );
  const history = fc.array(fc.tuple(fc.constantFrom(...NAMES), passages), { maxLength: 15, size: 'max' });
  const resultsOf = (steps, query, limit, topic) => {
    const index = new SearchIndex(TEAM);
    for (const [source, items] of steps) {
      index.set(
        source,
        items.map(({ label, ...item }) => new Labelled({ source, ...item }, [label])),
      );
    }
    return new Gate(['owner', 'team']).admitAll(index.search(query, limit, topic));
  };
  fc.assert(
    fc.property(history, text, fc.nat(8), fc.option(text, { nil: undefined }), (steps, query, limit, topic) => {
      const now = [...new Map(steps)].map(([source, items]) => [source, items.filter(({ label }) => label === 'team')]);
      const hits = resultsOf(steps, query, limit, topic);
      expect(hits).toEqual(resultsOf(now.toReversed(), query, limit, topic));
      expect(hits.length).toBeLessThanOrEqual(limit);
      expect(hits.filter(({ match }) => !(match >= 0 && match <= 1))).toEqual([]);
    }),
  );
});
