import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { holdsBankDetails } from '../../src/access/bank-details.js';

// Every number here is a published example or made up.
test.each([
  'Pay GB33 BUKB 2020 1555 5555 55 by Friday',
  'pay de89370400440532013000 today',
  'FR14-2004-1010-0505-0001-3M02-606',
  'IBAN: GB00 BUKB 2020 1555 5555 55 (mistyped)',
  '**IBAN** `GB33\u00a0BUKB\u00a02020\u00a01555\u00a05555\u00a055`',
  'Sort code 20–20–15',
  'Sample Bank, 20-20-15, 55555555',
  'Account no. 55555555',
  'Account #: 5555 5555',
  'Their account is 55555555',
  'Routing 021000021',
  'BSB 062-000',
  'Bank details: Sample Bank, High Street, 55555555',
  'SWIFT/BIC: BUKBGB22',
  'Use 4111 1111 1111 1111 12/28',
  'Use 4111-1111-1111-1111',
  'Amex 3782 822463 10005',
  '5555555555554444',
  'CVV 123',
  'Fran/4111111111111111/0429',
  'card=4111111111111111',
  'The account number for the band, which changed after they moved banks last spring, is 55555555.',
  'Account number: 555-123-4567',
  'Account number\n５５５５５５５５',
])('finds %j', (text) => {
  expect(holdsBankDetails(text)).toBe(true);
});

test.each([
  'The band is paid 1,800 by bank transfer',
  'Call +44 20 7946 0958',
  'Ask the treasurer for the IBAN',
  'The bank account was opened on 2026-10-20',
  'Revenue for 2023 2024 2025 2026',
  'Invoice 20260142 for 12,500.00',
  'https://example.org/archives/C01/4111111111111111',
  'Order 4111 1111 1111 1112',
  'A swift response is expected',
  'Take into account 220 seats',
  'We take credit card payments at the door. Questions: call 020 7946 0958.',
  'Send your bank details to Tess by 15.03.2027.',
  'The A/C engineer is on 555-123-4567.',
  'Truck routing for 2026-2027 is with Pat.',
  'Audio routing: channels 1-8 9-16 17-24',
  'Give them a card number at (555) 555-0199',
  'Swift set, SATURDAY at 8',
  'The door’s security code: 1234',
])('leaves %j alone', (text) => {
  expect(holdsBankDetails(text)).toBe(false);
});

test('a valid IBAN is found however it is grouped, cased and surrounded', () => {
  const ibans = fc.constantFrom(
    'GB33BUKB20201555555555',
    'DE89370400440532013000',
    'NL91ABNA0417164300',
    'NO9386011117947',
  );
  fc.assert(
    fc.property(
      ibans,
      fc.constantFrom('', ' ', '-', '  ', '\n', '\u202f'),
      fc.boolean(),
      fc.lorem(),
      fc.lorem(),
      (iban, gap, lower, before, after) => {
        const written = iban.match(/.{1,4}/g)!.join(gap);
        expect(holdsBankDetails(`${before} ${lower ? written.toLowerCase() : written} ${after}`)).toBe(true);
      },
    ),
  );
});
