import { parseFragment } from 'parse5';
import { breakPoint } from '../text.js';
import type { Block } from './blocks.js';
import { dateIn, type Reading } from './converted.js';
import { readCues, type Cue } from './cues.js';
import { oneLine } from './escape.js';
import { textBudget } from './limits.js';
import { attribution, habitsOf, splitSpeaker, type Habits } from './speakers.js';
import { splitAtLabels } from './typed-labels.js';

/** With its attribution this fits in a passage, so that no passage holds speech without one. */
const TURN_CHARS = 1000;
/** Rolling captions follow one another at once. Words said again after a pause are no repeat. */
const ROLLING_GAP_SECONDS = 0.1;
const VOICE = /(<v[ .][^<>]{0,200}>|<\/v>)/;
const STYLING = /<\/?(?:[cibuv]|ruby|rt|lang|font)(?:[ .][^<>]{0,200})?>|<[\d:.]{5,16}>|\{\\an?\d\}/gi;
/** How captions mark a new speaker without naming one. */
const NEW_VOICE = /^(?:>>+ ?|- )/;

interface Speech {
  start: number;
  speaker?: string;
  words: string;
  isNewVoice?: boolean;
}

export function readTranscript(text: string, format: 'vtt' | 'srt'): Reading {
  const { cues, header } = readCues(text, format);
  const spend = textBudget();
  const habits = habitsOf(
    cues.flatMap((cue) =>
      typeof cue === 'string' ? [] : [cue.lines.map((line) => plain(line).replace(NEW_VOICE, ''))],
    ),
  );
  const blocks: Block[] = [];
  let turn: Speech[] = [];
  const endTurn = () => {
    for (const paragraph of paragraphsOf(turn)) blocks.push({ kind: 'paragraph', text: paragraph });
    turn = [];
  };
  // A label stands between paragraphs, so that who spoke and when is inside the fence with the words.
  const addLabel = (label: string) => {
    endTurn();
    blocks.push({ kind: 'paragraph', text: label });
  };

  let last = { end: -Infinity, said: [] as Speech[] };
  for (const cue of cues) {
    if (typeof cue === 'string') {
      addLabel(cue);
      continue;
    }
    const said = speechIn(cue, habits);
    const fresh = cue.start - last.end <= ROLLING_GAP_SECONDS ? withoutRepeats(last.said, said) : said;
    last = { end: cue.end, said };
    for (const speech of fresh) {
      spend(speech.words.length);
      if (speech.speaker !== turn[0]?.speaker || (speech.isNewVoice && !speech.speaker)) endTurn();
      for (const piece of splitAtLabels(speech.words)) {
        if (piece.isLabel) addLabel(piece.text);
        else if (piece.text.trim()) turn.push({ ...speech, words: piece.text.trim() });
      }
    }
  }
  endTurn();
  return { blocks, isTranscript: true, ...factsIn(header) };
}

function factsIn(header: readonly string[]): Pick<Reading, 'title' | 'date' | 'meeting'> {
  const lines = header.map((line) => line.replace(/^(?:WEBVTT|NOTE)[\s-]*/, ''));
  const field = (name: RegExp) => lines.map((line) => name.exec(line)?.[1]).find(Boolean);
  const meeting =
    field(/\bmeeting[ _-]?id\s*[:=]\s*(\d[\d ]{0,30}\d(?![^\s,;])|[^\s,;]+)/i) ?? field(/^meeting\s*[:=]\s*([^,;]+)/i);
  const heading = /^WEBVTT[\s-]+([^:]+)$/.exec(header[0] ?? '')?.[1];
  return {
    title: field(/^(?:title|topic|subject)\s*:\s*(.+)/i) ?? heading,
    date: dateIn(field(/\b(?:date|recorded|start(?:ed)?)\b(.+)/i) ?? heading),
    // Zoom groups the digits of an ID in some exports and not in others.
    meeting:
      meeting &&
      oneLine(meeting)
        .replace(/(?<=^[\d ]{1,30}) (?=[\d ]+$)/g, '')
        .slice(0, 200),
  };
}

/** A speaker's label reaches to the end of its cue, and never into the next. */
function speechIn({ start, lines }: Cue, habits: Habits): Speech[] {
  const said: Speech[] = [];
  let voice: string | undefined;
  let speaker: string | undefined;
  for (const piece of lines.flatMap((line) => line.split(VOICE))) {
    if (VOICE.test(piece)) {
      speaker = voice = oneLine(decoded(/ (.*)>/.exec(piece)?.[1] ?? '')) || undefined;
      continue;
    }
    const line = plain(piece);
    if (line === '') continue;
    const isNewVoice = !voice && NEW_VOICE.test(line);
    const split = voice
      ? { speaker: voice, words: line, isPrefixed: false }
      : splitSpeaker(line.replace(NEW_VOICE, ''), said.length === 0, habits);
    speaker = split.speaker ?? (isNewVoice || split.isPrefixed ? undefined : speaker);
    said.push({ start, speaker, words: split.words, isNewVoice: isNewVoice || split.isPrefixed });
  }
  return said;
}

function plain(line: string): string {
  return oneLine(decoded(line.replace(STYLING, '')));
}

function decoded(text: string): string {
  if (!text.includes('&')) return text;
  return parseFragment(text.replaceAll('<', '&lt;'))
    .childNodes.map((node) => ('value' in node ? node.value : ''))
    .join('');
}

/** A rolling caption opens with the last lines of the one before, and may have added words to the very last. */
function withoutRepeats(before: readonly Speech[], now: readonly Speech[]): Speech[] {
  for (let count = Math.min(before.length, now.length, 4); count > 0; count--) {
    const tail = before.slice(-count);
    const repeats = tail.every(({ speaker, words }, at) => {
      const line = now[at];
      if (!line || (line.speaker !== speaker && !(line.speaker === undefined && now.length > 1))) return false;
      return line.words === words || (at === count - 1 && line.words.startsWith(`${words} `));
    });
    const grown = now[count - 1];
    if (repeats && grown)
      return [
        { ...grown, words: grown.words.slice(tail.at(-1)?.words.length), isNewVoice: false },
        ...now.slice(count),
      ];
  }
  return [...now];
}

function paragraphsOf(turn: readonly Speech[]): string[] {
  const words = turn.map((speech) => speech.words).join(' ');
  const paragraphs: string[] = [];
  let index = 0;
  let passed = 0;
  for (let at = 0; at < words.length;) {
    for (let speech = turn[index]; speech && passed + speech.words.length < at; speech = turn[++index])
      passed += speech.words.length + 1;
    const length = breakPoint(words.slice(at, at + TURN_CHARS + 1), TURN_CHARS);
    paragraphs.push(`${attribution(turn[index]?.start ?? 0, turn[0]?.speaker)} ${words.slice(at, (at += length))}`);
  }
  return paragraphs;
}
