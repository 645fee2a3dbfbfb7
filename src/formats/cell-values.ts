import { format, getFormatDateInfo, isValidFormat } from 'numfmt';
import { labelsOnly } from './typed-labels.js';

/** The formats that a workbook may use without spelling them out. Dates and times are named by their kind alone. */
const BUILT_IN: [number[], string][] = [
  [[1], '0'],
  [[2], '0.00'],
  [[3], '#,##0'],
  [[4], '#,##0.00'],
  [[5, 6, 37, 38, 41, 42], '#,##0;(#,##0)'],
  [[7, 8, 39, 40, 43, 44], '#,##0.00;(#,##0.00)'],
  [[9], '0%'],
  [[10], '0.00%'],
  [[11, 48], '0.00E+00'],
  [[12], '# ?/?'],
  [[13], '# ??/??'],
  [[14, 15, 27, 28, 29, 30, 31, 36, 50, 51, 54, 57, 58], 'yyyy-mm-dd'],
  [[16], 'd mmm'],
  [[17], 'mmm yyyy'],
  [[18], 'h:mm AM/PM'],
  [[19], 'h:mm:ss AM/PM'],
  [[20, 32], 'h:mm'],
  [[21, 33], 'h:mm:ss'],
  [[22], 'yyyy-mm-dd hh:mm'],
  [[45, 47], 'mm:ss'],
  [[46], '[h]:mm:ss'],
];
const DAYS_FROM_1900_TO_1904 = 1462;

export type CellFormat = (value: number | string) => string;

export function builtInPattern(id: number): string {
  return BUILT_IN.find(([ids]) => ids.includes(id))?.[1] ?? 'General';
}

/** Shows values as a number format does, except that a whole date is always YYYY-MM-DD: 01/02 has two readings. */
export function cellFormat(pattern: string, countsFrom1904: boolean): CellFormat {
  if (/^(?:general|@|)$/i.test(pattern) || !isValidFormat(pattern)) return general;
  const { year, month, day, hours, seconds } = getFormatDateInfo(pattern);
  const time = hours ? ` hh:mm${seconds ? ':ss' : ''}` : '';
  const shown = year && month && day ? `yyyy-mm-dd${time}` : pattern;
  const shift = countsFrom1904 && (year || month || day) ? DAYS_FROM_1900_TO_1904 : 0;
  // The format ";;;" hides a cell.
  return (value) =>
    typeof value === 'string' ? format(pattern, value) || labelsOnly(value) : format(shown, value + shift);
}

/** A spreadsheet keeps fifteen digits. The rest is noise from binary fractions. */
function general(value: number | string): string {
  return String(typeof value === 'string' || Number.isInteger(value) ? value : Number(value.toPrecision(15)));
}
