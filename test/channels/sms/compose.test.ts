import * as fc from 'fast-check';
import { SegmentedMessage } from 'sms-segments-calculator';
import { describe, expect, test } from 'vitest';
import { urlsShown } from '../../../src/actors/turn/answer.js';
import { compose } from '../../../src/channels/sms/compose.js';
import { fold, septets } from '../../../src/channels/sms/gsm.js';
import { split } from '../../../src/channels/sms/split.js';
import { PERSONAL } from '../../../src/wording/personal.js';

const URL = 'https://hall.example.test/a';
const known = (source: string) => urlsShown([{ role: 'user', text: source }]);
const texted = (markdown: string, source = URL) => compose({ markdown, knownUrls: known(source) }).join('\n=====\n');
const unnumbered = (parts: string[]) => parts.map((part) => part.replace(/^\(\d+\/\d+\)\n/, ''));
const made = (units: string[], maxLength: number) =>
  fc.array(fc.constantFrom(...units), { maxLength, size: 'max' }).map((picked) => picked.join(''));

describe('Markdown', () => {
  test.for([
    ['# Halls\n\n**Aula** is _free_\non Friday', 'Halls\n\nAula is free\non Friday'],
    ['* one\n\n* two\n  more\n  + inner\n    1. deep', '- one\n- two\n  more\n  - inner\n    1. deep'],
    ['3. c\n7) g', '3. c\n\n7. g'],
    ['2. b\n5. e', '2. b\n5. e'],
    ['1. a\n1. b', '1. a\n2. b'],
    ['| Hall | Price |\n|-|-|\n| Aula | 4,000 |\n| Barn | |', '- Hall: Aula; Price: 4,000\n- Hall: Barn'],
    ['> They said\n> no\n\n---\n\n```\na  *b*\n```', '> They said\n> no\n\na  *b*'],
    ['~~4,000~~ 3,200 for 2*3*4 &amp; a_b_c', '(struck out: 4,000) 3,200 for 2*3*4 & a_b_c'],
    ['Price**400** for 2**3**4 in __init__.py<br>Done', 'Price400 for 2**3**4 in __init__.py\nDone'],
    ['Say `status`, or ask [Sam](mailto:sam.lee@example.test)', 'Say "status", or ask Sam: sam.lee@example.test'],
  ] as const)('%j', ([markdown, text]) => expect(texted(markdown)).toBe(text));

  test('an empty reply is no text, even with a footer', () => {
    expect(compose({ markdown: ' \n\u200b', footer: { label: 'Source', sources: [{ name: 'a' }] } })).toEqual([]);
  });
});

describe('folding', () => {
  test.for([
    ['“It’s 7–9”—or so…', '"It\'s 7-9"-or so...'],
    ['late—very\u00a0late\u200b', 'late - very late'],
    ['1½ h × 2 → −5°C ≤ €9', '1 1/2 h x 2 -> -5C <= €9'],
    ['Doors🎉open 🎉 🎊 at 7️⃣ 👨‍👩‍👧🇫🇷', 'Doors open at 7'],
    ['🎉 Booked\n  🎵 Band', 'Booked\n  Band'],
    ['cafe\u0301', 'café'],
  ] as const)('%j becomes GSM', ([text, folded]) => {
    expect([fold(text), new SegmentedMessage(folded).encodingName]).toEqual([folded, 'GSM-7']);
  });

  test.for([
    'Зал свободен',
    '大厅有空',
    'Łódź, Dvořák, sí',
    '₹500',
    'Aula ✅ Barn ❌ Loft ✓',
    '10² m',
    '3 · 4',
    '🆓 parking, ♿ access, 6 ➗ 2, the 🔵 team',
    '🙂',
    'Mood: 🙂',
    'می\u200cروم',
  ])('%j keeps its meaning, as Unicode', (text) => expect(texted(text)).toBe(text));

  test('the alphabet and its lengths are those of the calculator', () => {
    const units = [...Array.from({ length: 0x3e0 }, (_, code) => String.fromCharCode(code + 0x20)), '€', '\n'];
    for (const unit of units) {
      const { encodingName, messageSize } = new SegmentedMessage(unit);
      expect([unit, septets(unit)]).toEqual([unit, encodingName === 'GSM-7' ? messageSize / 7 : undefined]);
    }
  });

  test('typography and decoration never cost Unicode, nor a letter or digit', () => {
    const units = [...Array.from('aZé9 ‘’“”–—…`•\u00a0\u202f\t\u200b\u00ad€['), '🎉', '👩🏽‍🚀', '❤️'];
    fc.assert(
      fc.property(made(units, 60), (middle) => {
        const folded = fold(`a${middle}z`);
        expect(new SegmentedMessage(folded).encodingName).toBe('GSM-7');
        expect(folded.match(/[\p{L}\d]/gu)).toEqual(`a${middle}z`.match(/[\p{L}\d]/gu));
      }),
    );
  });
});

describe('splitting', () => {
  test.for([
    ['a blank line', `${'a'.repeat(800)}\n\n`, `${'b '.repeat(200)}b\n${'c'.repeat(400)}`],
    ['a line', `${'a'.repeat(800)}\n`, `${'b'.repeat(400)}. ${'c'.repeat(400)}`],
    ['a sentence', `${'a'.repeat(800)}. `, `${'b'.repeat(400)} ${'c'.repeat(400)}`],
    ['a space', `${'a'.repeat(800)} `, 'b'.repeat(800)],
    ['a Chinese sentence', `${'厅'.repeat(400)}。`, '空'.repeat(400)],
  ] as const)('at %s', ([, first, second]) => {
    expect(split(first + second)).toEqual([`(1/2)\n${first.trimEnd()}`, `(2/2)\n${second}`]);
  });

  test('nothing is lost, and each part is ten segments at most, even on a trial account', () => {
    const units = ['word ', 'End. ', '\n', '\n\n', '\n- ', '€'.repeat(90), 'x'.repeat(700), 'ж', '✅', '𝒳'.repeat(200)];
    fc.assert(
      fc.property(made(units, 30), (text) => {
        const parts = split(text);
        expect(unnumbered(parts).join('').replace(/\s/g, '')).toBe(text.replace(/\s/g, ''));
        for (const part of parts) {
          expect(part).not.toMatch(/\p{Cs}/u);
          const sent = new SegmentedMessage(`Sent from your Twilio trial account - ${part}`);
          expect(sent.segmentsCount).toBeLessThanOrEqual(10);
        }
      }),
      // The calculator is slow, and each run has many parts.
      { numRuns: 30 },
    );
  });

  test('no item that fits a part is cut, nor parted from its own lines', () => {
    const item = fc.tuple(fc.integer({ min: 1, max: 30 }), fc.constantFrom('', '\n  Дальше', '\n  - inner\n    more'));
    fc.assert(
      fc.property(fc.array(item, { minLength: 1, maxLength: 20 }), (shapes) => {
        const items = shapes.map(([count, rest], index) => `- Item ${index}.${' It is a hall.'.repeat(count)}${rest}`);
        const parts = compose({ markdown: `Halls:\n\n${items.join('\n\n')}` });
        for (const one of items) expect(parts.filter((part) => part.includes(one))).toHaveLength(1);
      }),
    );
  });
});

describe('addresses', () => {
  test.for([
    [`[The hall](${URL}) is free`, `The hall: ${URL} is free`],
    [`[${URL}](${URL})`, URL],
    [`[hall.example.test/a](${URL})`, URL],
    [`See <${URL}>.`, `See ${URL}`],
    [`See ${URL}, then ${URL}.`, `See ${URL} , then (link above).`],
    [`[Book](${URL}?who=secret) now`, 'Book: (link left out) now'],
    ['![](https://other.example.test/secret.png)', '(link left out)'],
    [
      'In docs/venue.md or plan.v2.pdf, at 3.50/hour, e.g. today',
      'In docs/venue.md or plan.v2.pdf, at 3.50/hour, e.g. today',
    ],
    ['Ask Mr.Smith, M.Sc., on 1.5.Mai', 'Ask Mr. Smith, M. Sc., on 1.5. Mai'],
    ['400 incl.VAT/service', '400 incl. VAT/service'],
    ['ул.Ленина, 大厅有空.请来', 'ул. Ленина, 大厅有空. 请来'],
    ['See docs/venue.md#parking', 'See docs/venue.md #parking'],
    ['sam.lee@example.test/jo@example.test', 'sam.lee@example.test / jo@example.test'],
    ['5.000.000.000/year', '5.000.000.000 / year'],
    ['Try secret.Example.Test/secret', 'Try secret. Example. Test/secret'],
    ['Try secret.example.md or SECRET.EXAMPLE.TEST', 'Try secret(.)example(.)md or SECRET(.)EXAMPLE(.)TEST'],
    ['Try secret.例え.test', 'Try secret(.)例え(.)test'],
    ['Try secret.example.test.', 'Try secret(.)example(.)test.'],
  ] as const)('%j', ([markdown, text]) => expect(texted(markdown)).toBe(text));

  test.for([
    '1.000.000.000 €, on 12.05.2027, from 01.23.45.67.89',
    'v1.2.3, 1.2.3.4 and v2.0.rc1',
    'josé.garcia@example.test',
    'src/app.py, run.sh, all.zip, logo.svg, cal.ics, song.mp3, Plan.PDF',
    'Node.js/TypeScript, plan.pdf/budget.xlsx',
  ])('%j is no address', (text) => expect(texted(text)).toBe(text));

  test('nothing that passes for a file, a sentence or a mail address lets a host through with data', () => {
    const before = ['', 'plan.pdf/', 'a@example.test/', 'Mr.Smith/', 'venue.md#', '1.000.000.000/', 'a.pdf?', '大.请'];
    const hosts = ['secret.example.test', 'secret.example.md', 'example.md/secret', 'example.zip?secret'];
    const after = ['', '.pdf', '.Next', '/a.pdf', '/a@example.test', '请来', '1'];
    for (const text of before.flatMap((a) => hosts.flatMap((b) => after.map((c) => `${a}${b}${c} now`))))
      expect(texted(text), text).not.toMatch(/secret\.example\.(?:test|md)(?!\.pdf)|example\.\w+[/?]secret/);
  });

  test.for([
    'HTTPS://other.example.test/secret',
    '`https://other.example.test/secret`',
    'https&#58;//other.example.test/secret',
    'https:\\/\\/other.example.test/secret',
    'https:/\u200b/other.exam\u00adple.test/secret',
    'ftp://other.example.test/secret',
    'other.example.test?secret',
    'www.secret.example.test',
    '192.0.2.1:80/secret',
    `${URL}/../secret`,
    `${URL}.secret`,
    `${URL}@other.example.test/secret`,
    '[here](//other.example.test/secret)',
  ])('%j is left out', (markdown) => {
    expect(texted(`Go to ${markdown} now`)).toMatch(/^Go to (?:here: \/*)?\(link left out\) now$/);
  });

  test('a known one arrives as it was written, once and apart, whatever surrounds it', () => {
    const tail = made(
      ['a', '_b_', '*c*', '~~d~~', '(e)', '&amp;', '&copy=', '%20', '–f', '’g', 'é', '?', '#', '.h', '|i'],
      8,
    );
    const frames = [
      '@',
      'See @.',
      '**@**',
      '(@)',
      '[Hall](@)!',
      '`@`',
      '“@”',
      '- @, and\n- @',
      '[@](@)',
      '<@>',
      '_See @ now_',
      '_a_ @',
    ];
    fc.assert(
      fc.property(
        tail,
        fc.constantFrom('z', 'z_', '(z)', '/'),
        fc.constantFrom(...frames),
        fc.nat(300),
        (middle, end, frame, words) => {
          const url = `${URL}/${middle}${end}`;
          const markdown = `${'word '.repeat(words)}\n\n${frame.replaceAll('@', () => url)}`;
          const footer = { label: 'Source', sources: [{ name: 'hall', url }] };
          const parts = compose({ markdown, knownUrls: known(`At (${url}). Or ${url} too`), footer });
          expect(parts.flatMap((part) => part.split(/\s/)).filter((word) => word.includes('://'))).toEqual([url]);
        },
      ),
    );
  });

  test('one that is longer than a part goes alone, and one that no text could hold is left out', () => {
    const [long, endless] = [`${URL}/${'x'.repeat(1480)}`, `${URL}/${'x'.repeat(1600)}`];
    expect(texted(`See ${long} or ${endless}`, `${long} ${endless}`).split('\n=====\n')).toEqual([
      '(1/3)\nSee',
      `(2/3)\n${long}`,
      '(3/3)\nor (link left out)',
    ]);
  });

  test("the footer's names are plain text, and its links have a line each", () => {
    const sources = [{ name: 'docs/*a*_b_.md' }, { name: 'Hall’s', url: URL }, { name: 'Same', url: URL }];
    expect(compose({ markdown: 'Yes', footer: { label: 'Sources', sources } })).toEqual([
      `Yes\n\nSources:\n- docs/*a*_b_.md\n- Hall's: ${URL}\n- Same`,
    ]);
  });
});

describe('opt-out words', () => {
  test.for([
    ['Reply CANCEL to call it off.', 'Reply "cancel job" to call it off.'],
    ['Just say `stop`.', 'Just say "never mind".'],
    ['Text me back with the word **quit** if you like', 'Text me back with the word "never mind" if you like'],
    ['You can reply “End.”', 'You can reply "never mind".'],
    ['Reply YES to go on, or CANCEL to drop it.', 'Reply YES to go on, or "cancel job" to drop it.'],
    ['Type: CANCEL to drop it.', 'Type: "cancel job" to drop it.'],
    ['Text STOP to the same number.', 'Text "never mind" to the same number.'],
    ['Answer yes or cancel.', 'Answer yes or "cancel job".'],
    ['Reply with one:\n- `go`\n- `stop`: drop it', 'Reply with one:\n\n- "go"\n- "never mind": drop it'],
    ['Use `cancel` to drop it.', 'Use "cancel job" to drop it.'],
    ['Say stop whenever you like, or reply - END', 'Say "never mind" whenever you like, or reply - "never mind"'],
    ['Booked. Reply STOP to unsubscribe.', 'Booked.'],
    ['Booked. STOP to end.', 'Booked. "never mind" to end.'],
  ] as const)('%j is reworded', ([markdown, text]) => expect(texted(markdown)).toBe(text));

  test.for([
    'Meet at the bus stop. They may cancel, or quit at the end.',
    'They say stop at the gate, and the sign says "STOP".',
    'Send end-of-year figures, and write end times down.',
    'Text me the stop, and send the end.',
    'Press "Cancel" to leave the form.',
    'Say "cancel job", "cancel all" or CANCEL JOB.',
    "For the venue's alerts, text STOP to 55501.",
    "Don't reply STOP, which unsubscribes you.",
    'Send the invoice today, or cancel.',
    'START: 19:00\nEND: 22:00',
    'Reply by Friday.\nEND: 22:00',
    'Answer: Cancel. The deposit comes back.',
    'Type: Cancel\nMessage: "Stop"',
    'Say "stop" to the driver.',
    'Send a "cancel" email before May.',
  ])('%j is left alone', (text) => expect(texted(text)).toBe(text));

  test("the agent's own wording needs no rewording", () => {
    const help = PERSONAL.help('Juno', ['sms', 'phone', 'telegram']);
    expect(texted(help)).toBe(help.replaceAll('`', '"'));
  });
});
