import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { parseMarkdown } from '../../src/markdown.js';
import { FileProblem } from '../../src/sources/file-problem.js';
import {
  CLOSE,
  converted,
  csv,
  docx,
  drawn,
  markdownOf,
  OPEN,
  pageOf,
  paragraph,
  passagesFor,
  pdf,
  row,
  run,
  seenBy,
  vtt,
  wordTable,
  xlsx,
  xml,
} from './files.js';

const WRITERS: [string, (lines: string[]) => string | Uint8Array][] = [
  ['typed.html', (lines) => lines.map((line) => `<p>${xml(line)}</p>`).join('')],
  ['list.html', (lines) => `<ul>${lines.map((line) => `<li>${xml(line)}`).join('')}</ul>`],
  ['headings.html', (lines) => lines.map((line) => `<h2>${xml(line)}</h2>`).join('')],
  ['prose.docx', (lines) => docx(lines.map((line) => paragraph(line)).join(''))],
  [
    'runs.docx',
    (lines) =>
      docx(
        lines
          .map(
            (line) =>
              `<w:p>${line
                .split('')
                .map((mark) => run(mark))
                .join('')}</w:p>`,
          )
          .join(''),
      ),
  ],
  ['table.docx', (lines) => docx(wordTable(lines.map((line) => [line, ''])))],
  ['a.csv', (lines) => csv([['Item', 'Note'], ...lines.map((line) => ['', line])])],
  ['a.xlsx', (lines) => xlsx([{ name: 'A', rows: lines.map((line) => row([line])).join('') }])],
  ['a.pdf', (lines) => pdf([pageOf(lines)])],
  ['a.vtt', (lines) => vtt(...lines.map((line) => `<v Dana>${line}`))],
  [
    'a.srt',
    (lines) => lines.map((line, at) => `${at + 1}\n00:00:0${at},000 --> 00:00:0${at},500\n${line}\n`).join('\n'),
  ],
];

/** Which of the three marked words the team reads, and which finance does. */
async function readers(name: string, content: string | Uint8Array) {
  const words = async (...labels: string[]) => [
    ...new Set((await seenBy(name, content, ...labels)).match(/before|SECRET|after|audience/g)),
  ];
  return { team: await words(), finance: await words('finance') };
}
const FENCED = { team: ['before', 'after'], finance: ['before', 'SECRET', 'after'] };

describe.each(WRITERS)('a label typed into %s', (name, write) => {
  it('restricts what it encloses, on its own line or within one', async () => {
    expect(await readers(name, write(['before', OPEN, 'SECRET', CLOSE, 'after']))).toEqual(FENCED);
    expect(await readers(name, write([`before ${OPEN}SECRET${CLOSE} after`]))).toEqual(FENCED);
  });

  it.each([
    '<!– audience: finance –>',
    '<!-- audience: finance',
    '<!-- audience finance -->',
    '<!-- audiance: finance -->',
    'Audience: Finance',
  ])('withholds the file when it reads %s', async (label) => {
    await expect(seenBy(name, write(['before', label, 'SECRET']))).rejects.toBeInstanceOf(FileProblem);
  });

  it('holds whatever markup is typed around it, and none of that markup swallows text', async () => {
    const noise = fc
      .array(fc.constantFrom('<!--', '-->', '```', '`', '#', '|', '\\', '---', '> ', '1.', ' ', '~~~', '[', '"'), {
        maxLength: 4,
      })
      .map((marks) => marks.join(''));
    const property = fc.asyncProperty(noise, noise, noise, async (a, b, c) => {
      expect(
        await readers(name, write([`${a} before`, `${b}${OPEN}`, `${c} SECRET`, CLOSE, `${b} after ${c}`])),
      ).toEqual(FENCED);
    });
    await fc.assert(property, { seed: 5, numRuns: 25 });
  });
});

describe('labels', () => {
  const hidden = (text: string) =>
    `<w:p>${run(text.slice(0, 9), '<w:vanish/>')}${run(text.slice(9), '<w:vanish/>')}</w:p>`;

  it.each([
    ['comments.html', `<p>before</p>${OPEN}<h1>SECRET</h1>${CLOSE}<p>after</p>`],
    ['rows.html', `<table><tr><th>a<th>before</tr>${OPEN}<tr><td>SECRET<td>1</tr>${CLOSE}<tr><td>after<td>2</table>`],
    ['link.html', `before <a href="https://example.org/SECRET">${OPEN}SECRET${CLOSE}</a> after`],
    ['hidden.html', `before<div hidden>${OPEN}</div>SECRET${CLOSE} after`],
    [
      'hidden.docx',
      docx(paragraph('before') + hidden(OPEN) + paragraph('SECRET') + hidden(CLOSE) + paragraph('after')),
    ],
    [
      'hidden.xlsx',
      xlsx([
        {
          name: 'A',
          rows: row(['before']) + row([OPEN], 'hidden="1"') + row(['SECRET']) + row([CLOSE]) + row(['after']),
        },
      ]),
    ],
    ['notes.vtt', vtt('before', 'NOTE audience: finance', '<v SECRET>Hello', 'NOTE /audience', 'after')],
    [
      'added-later.pdf',
      pdf([drawn('before', 50) + drawn('SECRET', 100) + drawn('after', 150) + drawn(OPEN, 75) + drawn(CLOSE, 125)]),
    ],
  ])('are honoured in %s', async (name, content) => {
    expect(await readers(name, content)).toEqual(FENCED);
  });

  it.each([
    ['head.html', `<html><head>${OPEN}<title>SECRET</title></head><body>SECRET`],
    ['header.vtt', vtt('SECRET').replace('WEBVTT', 'WEBVTT\naudience: finance')],
    ['last.vtt', vtt('SECRET', 'NOTE\nAudience: Finance')],
  ])('restrict the whole of %s, its title included', async (name, content) => {
    expect(await passagesFor(name, content)).toEqual([]);
    expect(await converted(name, content)).not.toHaveProperty('title');
    expect(await seenBy(name, content, 'finance')).toContain('SECRET');
  });

  it.each([
    ['remark.html', '<!-- draft, audience: finance --><p>SECRET'],
    ['footer.docx', docx(paragraph('SECRET'), { footer: paragraph(OPEN) })],
    ['comment.docx', docx(paragraph('SECRET'), { comments: paragraph('audience: finance') })],
    ['note.xlsx', xlsx([{ name: 'A', rows: row(['SECRET']), note: 'Dana:\naudience: finance' }])],
    ['footer.pdf', pdf([pageOf(['SECRET', OPEN])])],
  ])('withhold %s, where they would restrict nothing', async (name, content) => {
    await expect(seenBy(name, content)).rejects.toBeInstanceOf(FileProblem);
  });

  it('keep a footnote inside the fence that calls it', async () => {
    const body = `${paragraph(`before${OPEN}`)}<w:p><w:r><w:footnoteReference w:id="2"/></w:r></w:p>${paragraph(`${CLOSE}after`)}`;
    expect(
      await readers('a.docx', docx(body, { footnotes: `<w:footnote w:id="2">${paragraph('SECRET')}</w:footnote>` })),
    ).toEqual(FENCED);
  });

  it('keep restricted rows from shaping the table that others see', async () => {
    const around = (rows: string) => `Item,Cost\nHall,1\n${OPEN}\n${rows}\n${CLOSE}\nBand,2`;
    expect(await passagesFor('a.csv', around('a,b,c,d\n'.repeat(9)))).toEqual(
      await passagesFor('a.csv', around('a,b')),
    );
  });

  it('are the only markup that a paragraph can hold', async () => {
    const line = fc.array(
      fc.constantFrom('#', '-', '=', '*', '_', '+', '>', '|', ':', '```', '~~~', '1.', '2)', ' ', '\t', '\n', 'a'),
    );
    const property = fc.asyncProperty(line, async (marks) => {
      const markdown = await markdownOf('a.docx', docx(paragraph(`${marks.join('')}\nx`) + paragraph('end')));
      expect(parseMarkdown(markdown).map(({ type }) => type)).toEqual(['paragraph', 'paragraph']);
    });
    await fc.assert(property, { seed: 5, numRuns: 400 });
  });
});

describe('a bare account number', () => {
  const rows = [
    ['Payee', 'Paid', 'Account number', 'Note'],
    ['Sample Hall', 'yes', '12345678', 'deposit'],
  ];

  it.each([
    ['a.csv', `Payments\nExported,2026-03-04\n\n${csv(rows)}`],
    ['second-table.csv', `Item,Cost,Qty,Note\nHall,1,2,x\n\n${csv(rows)}`],
    ['a.xlsx', xlsx([{ name: 'A', rows: row(['Payments']) + rows.map((cells) => row(cells)).join('') }])],
    ['a.docx', docx(wordTable(rows))],
    ['a.html', `<table>${rows.map((cells) => `<tr><td>${cells.join('<td>')}`).join('')}</table>`],
    [
      'spans.html',
      '<table><tr><th rowspan=2>Payee<th colspan=2>Details<tr><th>Paid<th>Account number<tr><td>Sample Hall<td>yes<td>12345678</table>',
    ],
    [
      'a.pdf',
      pdf([rows.flatMap((cells, y) => cells.map((text, x) => drawn(text, 50 + y * 14, 50 + x * 120))).join('')]),
    ],
  ])('is known by its column in %s', async (name, content) => {
    const open = await seenBy(name, content);
    expect(open).toContain('Sample Hall');
    expect(open).not.toContain('12345678');
    expect(await seenBy(name, content, 'bank')).toContain('12345678');
  });
});
