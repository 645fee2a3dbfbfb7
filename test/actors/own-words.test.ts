import { expect, test } from 'vitest';
import { ownWords } from '../../src/wording/prompts.js';

test.each([
  ['mine\n> theirs', 'mine'],
  ['> theirs\nmine', 'mine'],
  ['mine\n>>> theirs\nstill theirs', 'mine'],
  ['mine\n> theirs\n>>> theirs\nstill theirs', 'mine'],
])('of %j, only %j is its author’s', (message, own) => expect(ownWords(message)).toBe(own));
