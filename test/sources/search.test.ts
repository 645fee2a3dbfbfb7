import { describe, expect, test } from 'vitest';
import { Gate, Labelled } from '../../src/access/gate.js';
import { SearchIndex } from '../../src/sources/search-index.js';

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
