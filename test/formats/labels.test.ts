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

  const printed = (header: string) =>
    xlsx([
      { name: 'A', rows: row(['SECRET']), after: `<headerFooter><oddHeader>${xml(header)}</oddHeader></headerFooter>` },
    ]);
  const fenced = (inside: string) => `<p>before</p>${OPEN}${inside}${CLOSE}<p>after</p>`;
  const CALL = '<p>Pay<a href="#n1" id="r1"><sup>1</sup></a></p>';
  const HEADING = '<h1 id="s">SECRET</h1>';

  it('leave a file open whose page header names an audience that is no label', async () => {
    const file = docx(paragraph('Doors'), { header: paragraph('Gala | Audience: 300 people') });
    expect(await seenBy('a.docx', file)).toContain('Doors');
  });

  it('put an HTML footnote where it is called, and keep links that are no contents list', async () => {
    const html = `${CALL}<ul><li><a href="#r1">Pay</a>: 500</ul><ol><li id="n1">Monthly.<a href="#r1">↩</a></ol>`;
    expect(await markdownOf('a.html', html)).toBe('Pay [Footnote: Monthly.]\n\n- Pay: 500\n');
  });

  it.each([
    ['footnote.html', `${fenced(CALL)}<ol><li id="n1"><p>SECRET<a href="#r1">↩</a></ol>`],
    ['word-footnote.html', `${fenced(CALL)}<div id="ftn1"><p><a name="n1" href="#r1">[1]</a>Note<p>SECRET</div>`],
    ['fenced-footnote.html', `<p>before</p>${CALL}${OPEN}<p id="n1">SECRET</p>${CLOSE}<p>after</p>`],
    ['both-fenced.html', `${fenced(CALL)}${OPEN}<p id="n1">SECRET${CLOSE}</p>`],
    ['nav.html', `<nav>Contents <a href="#s">SECRET</a></nav>${fenced(HEADING)}`],
    ['contents.html', `<ul><li><a href="#r">Plan</a><ol><li><a href="#s">SECRET</a></ol></ul>${fenced(HEADING)}`],
    [
      'contents.docx',
      docx(paragraph('SECRET 2', '<w:pStyle w:val="TOC1"/>') + paragraph(`before ${OPEN}SECRET${CLOSE} after`)),
    ],
    ['contents.pdf', pdf([pageOf(['SECRET........1', 'before', OPEN, 'SECRET', CLOSE, 'after'])])],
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
    ['header.docx', docx(paragraph('SECRET'), { header: paragraph('Confidential | Audience: finance') })],
    [
      'tabs.docx',
      docx(paragraph('SECRET'), {
        footer: `<w:p>${run('Audience: finance')}<w:r><w:tab/></w:r>${run('Page 1')}</w:p>`,
      }),
    ],
    ['cells.docx', docx(paragraph('SECRET'), { header: wordTable([['Plan', 'Audience:', 'finance']]) })],
    ['header.xlsx', printed('&LPlan&C&"Arial,Bold"&12Draft, audience: &Bfinance&RPage &P')],
    ['fence.xlsx', printed(`&C${OPEN}`)],
    [
      'footnote.pdf',
      pdf([pageOf(['before', OPEN, 'Pay']) + drawn('1', 96, 68, 6) + drawn(CLOSE, 125) + drawn('1 SECRET', 700)]),
    ],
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
    ['no-gap.csv', `Item,Cost,Qty,Note\nHall,1,2,x\nBar,1,2,x\n${csv(rows)}`],
    ['row-of-words.csv', 'Payee,Kind,Account number\nBand,x,1\nBar,Savings,none\nSample Hall,7654321,12345678'],
    ['merged.csv', 'Payee,Bank details,,Fee\n,Sort,Number,\nSample Hall,601613,12345678,5'],
    ['tiers.csv', 'Payee,Bank details,,Fee\n,Sort code,Number,\nSample Hall,601613,12345678,5'],
    [
      'later-span.html',
      '<table><tr><td>a<td>b<td>c<tr><td>1<td>2<td>3<tr><td><td colspan=2>Bank details<tr><td>Sample Hall<td>x<td>12345678</table>',
    ],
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
