import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { cell, cellsOf, converted, csv, docx, markdownOf, row, wordTable, xlsx } from './files.js';

describe('CSV', () => {
  const table = '| Item | Note | Cost |\n| --- | --- | --- |\n| Hall, east |  | 1,50 |\n| Band | 12" drum | 007 |\n';
  const commas = 'Item,Note,Cost\n"Hall, east",,"1,50"\nBand,"12"" drum",007\n';
  const semicolons = 'Item;Note;Cost\nHall, east;;1,50\nBand;12" drum;007';

  it.each([
    ['commas', commas],
    ['semicolons', semicolons],
    ['tabs', semicolons.replaceAll(';', '\t')],
    ['a BOM and CRLF', `\ufeff${commas.replaceAll('\n', '\r\n')}`],
    ['a stated separator', `sep=|\n${semicolons.replaceAll(';', '|')}`],
    ['empty rows and columns', `\n;;;\n${semicolons.replace(/^|$/gm, ';').replaceAll('\n', '\n\n')}`],
    ['spaces around quoted values', 'Item, Note, Cost\n"Hall, east" , , "1,50"\nBand, "12"" drum", 007'],
    ['a quoted line break', commas.replace('Hall, east', 'Hall,\neast')],
  ])('gives the same table with %s', async (_, text) => {
    expect(await markdownOf('a.csv', text)).toBe(table);
  });

  it('puts title rows above the table', async () => {
    expect(await markdownOf('a.csv', `# Costs, 2026\n\n${semicolons}`)).toBe(`\\# Costs, 2026\n\n${table}`);
    expect(await markdownOf('a.csv', `A\nB\nC\nD\n${semicolons}`)).toBe(`A\n\nB\n\nC\n\nD\n\n${table}`);
  });

  it('takes the lower of two header rows', async () => {
    expect(cellsOf(await markdownOf('a.csv', 'Who,,,Money\nName,Role,Day,Fee\nDana,Sound,Friday,1'))[0]).toEqual([
      'Name',
      'Role',
      'Day',
      'Fee',
    ]);
  });

  it('keeps a value that only begins with a quotation', async () => {
    expect(cellsOf(await markdownOf('a.csv', 'a,b\n"Big" night,2'))[1]).toEqual(['"Big" night', '2']);
  });

  it('loses no cell of a ragged row', async () => {
    expect(cellsOf(await markdownOf('a.csv', 'a,b\n1\n2,3,4\n5,6'))).toEqual([
      ['a', 'b', ''],
      ['1', '', ''],
      ['2', '3', '4'],
      ['5', '6', ''],
    ]);
  });

  it('keeps every value in its own cell', async () => {
    const value = fc
      .array(fc.constantFrom('a', '|', ',', ';', '"', '\n', '\t', '#', '<!--', '-->', 'é'))
      .map((marks) => `x${marks.join('')}x`);
    const rows = fc.array(fc.tuple(value, value, value), { minLength: 1, maxLength: 5 });
    const property = fc.asyncProperty(rows, fc.constantFrom(',', ';', '\t'), async (grid, delimiter) => {
      const expected = grid.map((cells) => cells.map((text) => text.replace(/\s+/g, ' ')));
      expect(cellsOf(await markdownOf('a.csv', csv(grid, delimiter)))).toEqual(expected);
    });
    await fc.assert(property, { seed: 5, numRuns: 300 });
  });
});

describe('a merged cell', () => {
  const merges = '<mergeCells><mergeCell ref="B1:C1"/><mergeCell ref="B3:C3"/></mergeCells>';
  const rows = [
    ['Who', 'Hours'],
    ['Dana', '1', '2'],
    ['Lee', '3'],
  ];
  const spanning = /<w:tc>(?=<w:p><w:pPr><\/w:pPr><w:r><w:rPr><\/w:rPr><w:t>(?:Hours|3))/g;

  it.each([
    ['a.html', '<table><tr><th>Who<th colspan=2>Hours<tr><td>Dana<td>1<td>2<tr><td>Lee<td colspan=2>3</table>'],
    ['a.xlsx', xlsx([{ name: 'A', rows: rows.map((cells) => row(cells)).join(''), after: merges }])],
    ['a.docx', docx(wordTable(rows).replace(spanning, '$&<w:tcPr><w:gridSpan w:val="2"/></w:tcPr>'))],
  ])('is repeated in the header of %s, and not in its body', async (name, content) => {
    expect(cellsOf(await markdownOf(name, content))).toEqual([
      ['Who', 'Hours', 'Hours'],
      ['Dana', '1', '2'],
      ['Lee', '3', ''],
    ]);
  });
});

describe('XLSX', () => {
  const valueOf = async (written: string, options = {}) =>
    cellsOf(
      await markdownOf(
        'a.xlsx',
        xlsx([{ name: 'A', rows: `${row(['a', 'b'])}<row>${cell('x')}${written}</row>` }], options),
      ),
    )[1]![1];

  it('gives no trace of hidden sheets, rows, columns or notes', async () => {
    const plain = xlsx([{ name: 'Costs', rows: row(['Item', 'Cost']) + row(['Hall', '1']) }]);
    const hiding = xlsx([
      { name: 'Pay', state: 'hidden', rows: `${row(['SECRET'])}<row><c><f>A1</f></c></row>` },
      {
        name: 'Costs',
        note: 'SECRET',
        columns: '<col min="2" max="3" hidden="true"/>',
        rows:
          row(['Item', 'SECRET', 'SECRET', 'Cost']) +
          row(['SECRET', '', '', '', 'SECRET'], 'hidden="1"') +
          row(['SECRET'], 'ht="0"') +
          row(['Hall', '2', '3', '1']),
      },
      { name: 'Plans', state: 'veryHidden', rows: row(['SECRET']) },
    ]);
    const expected = { markdown: '# Costs\n\n| Item | Cost |\n| --- | --- |\n| Hall | 1 |\n', date: '2026-03-04' };
    expect(await converted('a.xlsx', plain)).toEqual(expected);
    expect(await converted('a.xlsx', hiding)).toEqual(expected);
  });

  it.each([
    [14, 46085, '2026-03-04'],
    ['dd/mm/yy h:mm', 46085.75, '2026-03-04 18:00'],
    [20, 0.5, '12:00'],
    [10, 0.125, '12.50%'],
    [0, 0.1 + 0.2, '0.3'],
    [0, 123456789012, '123456789012'],
    ['"$"#,##0.00', 1200.5, '$1,200.50'],
    ['00000000', 345678, '00345678'],
    [';;;', 9000, ''],
  ])('shows the format %s of %d as "%s"', async (format, value, shown) => {
    expect(await valueOf(`<c s="1"><v>${value}</v></c>`, { formats: [format] })).toBe(shown);
  });

  it('reads dates that count from 1904, saved formula values and shared strings', async () => {
    expect(await valueOf('<c s="1"><v>44623</v></c>', { formats: [14], properties: 'date1904="1"' })).toBe(
      '2026-03-04',
    );
    expect(await valueOf('<c><f>Pay!A1*2</f><v>84</v></c>')).toBe('84');
    expect(await valueOf('<c t="b"><v>0</v></c>')).toBe('FALSE');
    const strings = '<si><r><t>a_x000D_</t></r><r><t>b</t></r><rPh><t>guide</t></rPh></si>';
    expect(await valueOf('<c t="s"><v>0</v></c>', { strings })).toBe('a b');
  });

  it('says when a formula has no saved value', async () => {
    const { omitted } = await converted(
      'a.xlsx',
      xlsx([{ name: 'A', rows: `<row>${cell('Total')}<c><f>1+1</f><v/></c></row>` }]),
    );
    expect(omitted).toBe('Some formulas have no saved value');
  });
});
