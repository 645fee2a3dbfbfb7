import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { oncePerTick, openConfig } from '../../src/config/config.js';
import { memoryLog, tempDir, writeFiles } from '../support/basics.js';

const BASE = 'owner: fran\npeople:\n  fran: { slack: U0SAMPLE01 }\n';

function open(text) {
  const dir = tempDir({ 'threadwork.yaml': text, 'docs/a.md': 'a' });
  const log = memoryLog();
  return { dir, log, config: openConfig(join(dir, 'threadwork.yaml'), log) };
}

test('the defaults are the narrow ones, and paths are relative to the file', () => {
  const { dir, config } = open(`${BASE}labels:\nsources:\n  - { path: ./docs/, audience: team }`);
  expect(config()).toMatchObject({
    name: 'JR',
    dataDir: join(dir, 'data'),
    folders: [{ name: 'docs', path: join(dir, 'docs'), label: 'team' }],
    policy: { bankDetails: 'owner', directMessages: { allow: [{ account: 'U0SAMPLE01' }] } },
    settleMs: 20_000,
  });
});

test('case, a byte order mark and line ends make no difference', () => {
  const clean = `${BASE}labels:\n  finance: [fran]\ndirect_messages: { allow: team }\n`;
  const typed = `\uFEFF\r\n${BASE.replace('fran\n', 'Fran\n').replace('U0SAMPLE01', 'u0sample01')}labels:\r  Finance: [FRAN]\r\ndirect_messages: { allow: Team }`;
  expect(open(typed).config().policy).toEqual(open(clean).config().policy);
});

test('a List is named by its ID or its link, with any columns that need naming', () => {
  const { config } = open(`${BASE}lists:
  - { id: f0tasks001, audience: Team }
  - id: https://sample.slack.com/lists/T0SAMPLE01/F0TASKS002?view_id=View1
    audience: { channel: C0GALA0001 }
    columns: { assignee: Lead, status: None }`);
  expect(config().lists).toEqual([
    { id: 'F0TASKS001', label: 'team', columns: {} },
    { id: 'F0TASKS002', label: 'conversation:C0GALA0001', columns: { assignees: 'Lead', status: null } },
  ]);
});

const LIST = `${BASE}lists:\n  - id: F0TASKS001\n    audience: team\n`;

test.each([
  [`${BASE}lists:\n  - id: F0TASKS001`, ':5: lists.0.audience is required'],
  [`${BASE}lists:\n  - F0TASKS001`, ':5: lists.0 must be like { id:'],
  [LIST.replace('team', 'finance'), ':6: lists.0.audience names "finance", which is not listed'],
  [LIST.replace('F0TASKS001', 'Festival'), ":5: lists.0.id must be a List's ID"],
  [LIST.replace('F0TASKS001', 'C0GALA0001'), ":5: lists.0.id must be a List's ID"],
  [`${LIST}  - { id: f0tasks001, audience: owner }`, ':7: lists.1.id is listed twice'],
  [`${LIST}    columns: { owner: Lead }`, ':7: lists.0.columns.owner is not a known key'],
  [`${LIST}    columns: { due: '' }`, ":7: lists.0.columns.due must be a column's name"],
  [`${BASE}sorces: []`, ':4: sorces is not a known key'],
  [`${BASE}sources:\n  - path: ./docs\n    audiance: team`, ':6: sources.0.audiance is not a known key'],
  [`${BASE}sources:\n  - path: ./docs`, ':5: sources.0.audience is required'],
  [`${BASE}sources:\n  - { path: ./nope, audience: team }`, ':5: sources.0.path does not exist'],
  [`${BASE}labels:\n  finance:\n    - fran\n    - tess`, ':7: labels.finance.1 names "tess", who is not listed'],
  [`${BASE}labels:\n  team: [fran]`, ':5: labels.team is built in'],
  [`${BASE}labels:\n  finance: fran`, ':5: labels.finance must be a list of people'],
  [`${BASE}labels:\n  finance: []\n  Finance: [fran]`, ':6: labels.Finance is listed twice'],
  [`${BASE}labels:\n  "conversation:C1": [fran]`, ':5: labels.conversation:C1 must be one word'],
  [`${BASE}  tess: { slack: "@tess" }`, ':4: people.tess.slack must be a Slack member ID'],
  [`${BASE}  tess: { slack: U0SAMPLE01 }`, ':4: people.tess.slack is already the account of fran'],
  [`${BASE}limits:\n  concurrent_turns: 0`, ':5: limits.concurrent_turns is not valid'],
  [`${BASE}bank_details: finanse`, ':4: bank_details names "finanse", which is not listed under labels'],
  [`${BASE}  tess: U0SAMPLE02`, ':4: people.tess must be like { slack:'],
  [Buffer.from(BASE, 'utf16le'), ':1: the configuration is not UTF-8'],
  [`${BASE}model: { provider: other }`, ':4: model.provider must be anthropic, openai or offline'],
  [`${BASE}\towner: x`, ':4: this is not valid YAML'],
  [BASE.replace('owner: fran', 'owner: constructor'), ':1: owner names "constructor"'],
  ['', ':1: owner is required'],
])('%j is refused by key and line', (text, message) => {
  expect(() => open(text)).toThrow(`threadwork.yaml${message}`);
});

test('a change applies at once, and a broken or missing file grants nothing until it is mended', () => {
  const { dir, config, log } = open(BASE);
  const owners = () =>
    config()
      .policy.keepers.get('owner')!
      .map((person) => person.account);
  expect(config()).toBe(config());
  writeFiles(dir, { 'threadwork.yaml': BASE.replace('01', '02') });
  expect(owners()).toEqual(['U0SAMPLE02']);
  writeFiles(dir, { 'threadwork.yaml': 'owner: [' });
  expect([owners(), owners()]).toEqual([[], []]);
  rmSync(join(dir, 'threadwork.yaml'));
  expect([owners(), owners()]).toEqual([[], []]);
  writeFiles(dir, { 'threadwork.yaml': BASE });
  expect(owners()).toEqual(['U0SAMPLE01']);
  expect(log.lines.filter((line) => line.includes('is broken'))).toHaveLength(2);
});

test('a running process reads the file again after any await, and no sooner', async () => {
  const { dir, config } = open(BASE);
  const running = oncePerTick(config);
  const names = [running().name];
  writeFiles(dir, { 'threadwork.yaml': `${BASE}name: Sample\n` });
  names.push(running().name);
  await Promise.resolve();
  expect([...names, running().name]).toEqual(['JR', 'JR', 'Sample']);
});
