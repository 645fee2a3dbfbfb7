import * as fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { cellsOf, drawn, markdownOf, pdf, seenBy } from './files.js';

const line = (top: number, lefts: number[], cells: string[]) =>
  cells.map((text, at) => (text ? drawn(text, top, lefts[at]) : '')).join('');
const tableIn = async (...pages: string[]) => cellsOf(await markdownOf('a.pdf', pdf(pages)));

describe('a PDF table', () => {
  const header = ['Vendor', 'Contact', 'Account number', 'Amount'];
  const hall = ['Hall', 'Jo', '31926819', '100'];
  const band = ['Band', 'Al', '55779911', '200'];

  it('joins a header that wraps upwards', async () => {
    const lefts = [50, 130, 210, 290];
    const top =
      line(64, lefts, ['Vendor', 'Contact']) +
      drawn('Account', 52, 210) +
      line(64, lefts, ['', '', 'number', 'Amount']);
    expect(await tableIn(top + line(80, lefts, hall))).toEqual([header, hall]);
  });

  it('keeps a tight header over its figures, past page headers and numbers', async () => {
    const margins = (page: number) => drawn('Vendors', 20, 280) + drawn(`Page ${page}`, 780, 280);
    const lefts = [58, 117, 195, 267];
    const first = margins(1) + line(50, [58, 117, 160, 242], header) + line(63, lefts, hall);
    expect(await tableIn(first, margins(2) + line(50, lefts, band))).toEqual([header, hall, band]);
  });

  it('parts a figure from the note that it nearly touches', async () => {
    const rows = [
      ['Item', 'Qty', 'Price', 'Note'],
      ['Chairs', '120', '4.5', ''],
      ['Stage', '1', '900', 'deposit paid'],
    ];
    const lefts = [
      [58, 95, 120, 152],
      [58, 101, 136],
      [58, 112, 133, 152],
    ];
    expect(await tableIn(rows.map((cells, at) => line(50 + at * 13, lefts[at]!, cells)).join(''))).toEqual(rows);
  });

  it('leaves other long numbers open where its columns are clear, and after it', async () => {
    const lefts = [50, 150, 300];
    const table =
      line(50, lefts, ['Vendor', 'Account number', 'Order']) + line(64, lefts, ['Hall', '31926819', '7000001']);
    const prose = ['One.', 'Two.', 'Three.', 'Order 7000002 is late.'].map((text, at) => drawn(text, 100 + at * 25));
    expect((await seenBy('a.pdf', pdf([table + prose.join('')]))).match(/\d{6,}/g)).toEqual(['7000001', '7000002']);
  });

  it('opens no account number, however its columns are set', async () => {
    const gaps = fc.array(fc.integer({ min: 3, max: 60 }), { minLength: 4, maxLength: 4 });
    const name = fc.constantFrom('Account number', 'Acct No.', 'Account', 'Routing', 'Bank details');
    const property = fc.asyncProperty(gaps, gaps, name, fc.integer({ min: 12, max: 30 }), async (a, b, words, drop) => {
      const set = (top: number, cells: string[], between: number[]) => {
        let left = 50;
        return cells
          .map((text, at) => drawn(text, top, (left += (cells[at - 1]?.length ?? 0) * 5.6 + between[at]!)))
          .join('');
      };
      const first = set(50, header.with(2, words), a) + set(50 + drop, hall, b) + set(50 + 2 * drop, band, b);
      const file = pdf([first, drawn('Continued', 20) + set(50, band, a) + set(50 + drop, hall, b)]);
      expect(await seenBy('a.pdf', file)).not.toMatch(/31926819|55779911/);
      expect((await markdownOf('a.pdf', file)).match(/31926819|55779911/g)).toHaveLength(4);
    });
    await fc.assert(property, { seed: 5, numRuns: 100 });
  });
});
