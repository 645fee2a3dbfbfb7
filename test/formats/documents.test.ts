import { describe, expect, it } from 'vitest';
import { converted, docx, drawn, markdownOf, pageOf, paragraph, pdf, run, wordTable } from './files.js';

describe('HTML', () => {
  it('keeps headings, lists, links and tables', async () => {
    const html = `<title>Plan</title><meta name="date" content="2026-03-04"><h2>Doors &amp; bar</h2><p>Open <b>at</b>
      <s>six</s> seven, <a href="Venue%20map.html">map</a><ol start=3><li>Rig<ul><li>Lights</ul><li>Eat</ol>
      <table><tr><th>a<th>b<tr><td>x|y<td>one<br>two</table>`;
    expect(await converted('a.html', html)).toEqual({
      date: '2026-03-04',
      markdown:
        '## Doors & bar\n\nOpen at ~~six~~ seven, [map](Venue%20map.html)\n\n3. Rig\n\n   - Lights\n\n4. Eat\n\n| a | b |\n| --- | --- |\n| x\\|y | one two |\n',
    });
  });

  it.each([
    '<script>SECRET</script>',
    '<template><p>SECRET</p></template>',
    '<!-- SECRET -->',
    '<div hidden><h1>SECRET</h1><img src="a.png"></div>',
    '<span style="color: red; DISPLAY : None !important">SECRET</span>',
    '<span style="visibility:hidden">SECRET</span>',
    '<style>/* a */ p.x, .draft { display: none }</style><span class="big draft">SECRET</span>',
    '<input type="hidden" value="SECRET">',
  ])('gives no trace of %s', async (hidden) => {
    expect(await converted('a.html', `<div>Doors ${hidden}open</div>`)).toEqual({ markdown: 'Doors open\n' });
  });

  it('keeps what is hidden only in print, and says that pictures are not read', async () => {
    const html = '<style>@media print { .a { display: none } }</style><p class="a">Doors<img src="a.png">';
    expect(await converted('a.html', html)).toEqual({
      markdown: 'Doors\n',
      omitted: expect.stringContaining('Pictures'),
    });
  });

  it('unwraps a table that only frames the page', async () => {
    const html = '<table><tr><td><h1>News</h1><table><tr><td>a<td>b<tr><td>1<td>2</table></table>';
    expect(await markdownOf('a.html', html)).toBe('# News\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n');
  });
});

describe('DOCX', () => {
  const styles = `<w:style w:styleId="Titre2"><w:name w:val="heading 2"/></w:style>
    <w:style w:styleId="Quiet"><w:rPr><w:vanish/></w:rPr></w:style><w:style w:styleId="Aside"><w:basedOn w:val="Quiet"/></w:style>`;
  const numbering = `<w:abstractNum w:abstractNumId="7"><w:lvl w:ilvl="0"><w:numFmt w:val="decimal"/></w:lvl></w:abstractNum>
    <w:num w:numId="1"><w:abstractNumId w:val="7"/></w:num>`;
  const item = (depth: number) => `<w:numPr><w:ilvl w:val="${depth}"/><w:numId w:val="1"/></w:numPr>`;

  it('keeps headings, lists and tables', async () => {
    const body = [
      paragraph('Doors', '<w:pStyle w:val="Titre2"/>'),
      paragraph('Rig', item(0)),
      paragraph('Lights', item(1)),
      paragraph('Eat', item(0)),
      wordTable([
        ['a', 'b'],
        ['1', '2'],
      ]),
    ];
    expect(await markdownOf('a.docx', docx(body.join(''), { styles, numbering }))).toBe(
      '## Doors\n\n1. Rig\n\n   - Lights\n\n2. Eat\n\n| a | b |\n| --- | --- |\n| 1 | 2 |\n',
    );
  });

  it.each([
    ['hidden text', `<w:p><w:pPr>${item(0)}</w:pPr>${run('SECRET', '<w:vanish/>')}</w:p>`],
    ['a hidden character style', `<w:p>${run('SECRET', '<w:rStyle w:val="Aside"/>')}</w:p>`],
    ['a hidden paragraph style', paragraph('SECRET', '<w:pStyle w:val="Aside"/>')],
    ['a hidden picture', '<w:p><w:r><w:rPr><w:vanish/></w:rPr><w:drawing><a:blip/></w:drawing></w:r></w:p>'],
    ['a tracked deletion', `<w:p><w:del>${run('SECRET')}</w:del><w:moveFrom>${run('SECRET')}</w:moveFrom></w:p>`],
    ['a deleted row', wordTable([['SECRET', '1']]).replace('<w:tr>', '<w:tr><w:trPr><w:del/></w:trPr>')],
    ['a field code', '<w:p><w:r><w:instrText>SECRET</w:instrText></w:r></w:p>'],
    ['a comment', '<w:p><w:r><w:commentReference w:id="0"/></w:r></w:p>'],
  ])('gives no trace of %s', async (_, hidden) => {
    const shown = `<w:p><w:pPr>${item(0)}</w:pPr><w:ins>${run('Rig', '<w:vanish w:val="0"/>')}</w:ins></w:p>`;
    const file = docx(hidden + shown, { styles, numbering, comments: paragraph('SECRET') });
    expect(await converted('a.docx', file)).toEqual({ markdown: '1. Rig\n', date: '2026-03-04' });
  });
});

describe('PDF', () => {
  it('joins lines and pages into paragraphs, without page numbers', async () => {
    const first =
      drawn('Doors', 50, 50, 18) +
      drawn('They open at', 80) +
      drawn('seven.', 92) +
      drawn('The bar opens', 120) +
      drawn('1', 780);
    expect(await converted('a.pdf', pdf([first, drawn('at eight.', 50) + drawn('Page 2 of 2', 780)]))).toEqual({
      markdown: '# Doors\n\nThey open at seven.\n\nThe bar opens at eight.\n',
      date: '2026-03-04',
    });
  });

  it('keeps the columns of a page apart', async () => {
    const column = (left: number, lines: string[]) => lines.map((line, at) => drawn(line, 50 + at * 12, left)).join('');
    const page = column(50, ['a', 'b', 'c', 'd', 'e', 'f.']) + column(300, ['g', 'h', 'i', 'j', 'k', 'l.']);
    expect(await markdownOf('a.pdf', pdf([page]))).toBe('a b c d e f.\n\ng h i j k l.\n');
  });

  it('names the pages that have no text', async () => {
    const text = pageOf(['Doors.']);
    expect((await converted('a.pdf', pdf([text, text, '', '', text, '']))).omitted).toBe('Pages 3-4, 6 have no text');
  });
});
