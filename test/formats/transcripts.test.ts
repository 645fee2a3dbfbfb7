import { describe, expect, it } from 'vitest';
import { converted, markdownOf, passagesFor, seenBy, vtt } from './files.js';

const turnsOf = async (...cues: string[]) => (await markdownOf('a.vtt', vtt(...cues))).trim().split('\n\n');

describe('a transcript', () => {
  it.each(['<v Dana Sample>', '<v.loud Dana Sample>', 'Dana Sample: ', '[Dana Sample] ', '>> Dana Sample: '])(
    'has one paragraph a turn, with speakers written as %s',
    async (dana) => {
      expect(
        await turnsOf(
          `${dana}Doors <i>open</i>\nat seven.`,
          `${dana}Bar &amp; food at eight.`,
          `${dana.replace('Dana', 'Lee')}Fine.`,
        ),
      ).toEqual([
        '[00:00:00] Spoken, labelled "Dana Sample" by the transcript: Doors open at seven. Bar & food at eight.',
        '[00:00:10] Spoken, labelled "Lee Sample" by the transcript: Fine.',
      ]);
    },
  );

  it.each([
    ['Speaker 2: Yes.', 'unidentified (labelled "Speaker 2"): Yes.'],
    ['[SPEAKER_01]: Yes.', 'unidentified (labelled "SPEAKER_01"): Yes.'],
    ['<v Unknown>Yes.', 'unidentified (labelled "Unknown"): Yes.'],
    ['Dana?: Yes.', 'uncertain (labelled "Dana?"): Yes.'],
    ['[Dana or Lee] Yes.', 'uncertain (labelled "Dana or Lee"): Yes.'],
    ['Dana (probably): Yes.', 'uncertain (labelled "Dana (probably)"): Yes.'],
    ['Yes.', 'unidentified: Yes.'],
    ['Note: yes.', 'unidentified: Note: yes.'],
    ['[Music] Yes.', 'unidentified: [Music] Yes.'],
  ])('never gives "%s" to the person who spoke before', async (cue, turn) => {
    expect((await turnsOf('Dana: Is it booked?', cue))[1]).toBe(`[00:00:05] Spoken, speaker ${turn}`);
  });

  it('takes any prefix for a speaker when most cues have one', async () => {
    const names = ['dana smith', 'Lee Park | Lantern', 'Maya Chen - Acme', 'Maya Chen (she/her)', 'Tom'];
    expect(await turnsOf(...names.map((name) => `${name}: Yes.`), 'Venue: it is booked.')).toEqual([
      ...names.map((name) => expect.stringContaining(`labelled "${name}" by the transcript: Yes.`)),
      '[00:00:25] Spoken, speaker unidentified: Venue: it is booked.',
    ]);
  });

  it('ends a turn at every prefixed cue, and takes no one-off word for a speaker when few have a prefix', async () => {
    expect(await turnsOf('One.', 'Two.', 'Three.', 'Venue: Booked.', 'lee park | Lantern: No.')).toEqual([
      '[00:00:00] Spoken, speaker unidentified: One. Two. Three.',
      '[00:00:15] Spoken, speaker unidentified: Venue: Booked.',
      '[00:00:20] Spoken, speaker unidentified: lee park | Lantern: No.',
    ]);
  });

  it('separates two voices in one cue', async () => {
    expect(await turnsOf('<v Dana>Booked?</v> <v Lee>Yes.</v>', 'Dana: Paid?\n- No.')).toEqual([
      expect.stringMatching(/"Dana".*: Booked\?$/),
      expect.stringMatching(/"Lee".*: Yes\.$/),
      expect.stringMatching(/"Dana".*: Paid\?$/),
      expect.stringMatching(/unidentified: No\.$/),
    ]);
  });

  it('drops the repeats of rolling captions', async () => {
    expect(
      await turnsOf('doors', 'doors<00:00:06.000><c> open</c>', 'doors open\nat seven', 'at seven\ntonight'),
    ).toEqual(['[00:00:00] Spoken, speaker unidentified: doors open at seven tonight']);
  });

  it('keeps the same word from two speakers', async () => {
    expect(await turnsOf('Dana: Yes.', 'Lee: Yes.')).toHaveLength(2);
  });

  it('shows in every passage of a long turn that it is speech, and whose', async () => {
    const passages = await passagesFor(
      'a.vtt',
      vtt(...Array.from({ length: 200 }, (_, at) => `Dana: This is point ${at} of mine.`)),
    );
    expect(passages.length).toBeGreaterThan(3);
    for (const { text } of passages) {
      const [, minutes, seconds, point] =
        /^\[00:(\d\d):(\d\d)\] Spoken, labelled "Dana" by the transcript: This is point (\d+)/.exec(text)!;
      expect(Number(minutes) * 60 + Number(seconds)).toBe(Number(point) * 5);
    }
  });

  it('does not take the caption of a bank number for a speaker', async () => {
    expect(await seenBy('a.vtt', vtt('Routing: 021000021'))).not.toContain('021000021');
  });

  it.each([
    ['NOTE meeting: gala-7\ndate: 2026-03-04', 'gala-7'],
    ['NOTE\nMeeting ID: 812 3456 7890\nRecorded 2026-03-04T10:00Z', '81234567890'],
  ])('takes its meeting and date from %j', async (note, meeting) => {
    expect(await converted('a.vtt', vtt(note, 'Meeting ID: 999'))).toMatchObject({
      meeting,
      date: '2026-03-04',
      isTranscript: true,
    });
  });

  it('reads SubRip, and keeps a number that is spoken', async () => {
    const srt =
      '\ufeff1\r\n01:02:03,000 --> 01:02:04,000\r\nDana: We need\r\n40\r\n\r\n2\r\n01:02:05,000 --> 01:02:06,000\r\nDana: chairs.\r\n';
    expect(await markdownOf('a.SRT', srt)).toBe(
      '[01:02:03] Spoken, labelled "Dana" by the transcript: We need 40 chairs.\n',
    );
  });
});
