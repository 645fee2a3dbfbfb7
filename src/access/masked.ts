import { holdsBankDetails } from './bank-details.js';

/** For a line that names files. A name can hold an account number, and a report is made to be pasted elsewhere. */
export function masked(line: string): string {
  return holdsBankDetails(line) ? line.replace(/\d/g, '#') : line;
}
