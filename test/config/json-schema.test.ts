import { readdirSync, readFileSync } from 'node:fs';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { configSchemaText } from '../../src/config/json-schema.js';
import { ConfigFile } from '../../src/config/schema.js';
import { KEY_DESCRIPTIONS } from '../../src/wording/config-keys.js';

const schema = JSON.parse(configSchemaText());
const isValid = new Ajv({ strictTypes: false, formats: { uri: true } }).compile(schema);
const LEAST = { owner: 'me', people: { me: { slack: 'U012AB3CD' } } };

test('it accepts the sample, and every configuration in the docs', () => {
  const pages = ['README.md', ...readdirSync('docs').flatMap((name) => (name.endsWith('.md') ? `docs/${name}` : []))];
  const blocks = pages
    .flatMap((page) => [...readFileSync(page, 'utf8').matchAll(/```yaml\n(.*?)```/gs)])
    .map(([, text]) => parse(text!))
    // A review of a seed file is no configuration.
    .filter((block) => !('reviewed' in block));
  expect(blocks.length).toBeGreaterThan(10);
  for (const block of [parse(readFileSync('sample/threadwork.yaml', 'utf8')), ...blocks])
    expect(isValid({ ...LEAST, ...block }), JSON.stringify([block, isValid.errors])).toBe(true);
});

const verdicts = (text) => {
  const config = { ...LEAST, ...parse(text) };
  return { editor: isValid(config), start: ConfigFile.safeParse(config).success };
};

test.for([
  '{}',
  'labels:\nsources:\nlists:\nmcp:\nmodel:\ndigest:\nmemory:\ncaps:\ntrial:\nhealth:\nretention:\ntiming:\nlimits:',
  'people: { me: , Zoë: { slack: u012ab3cd } }\nlabels: { finance: }',
  'trial: false',
  'trial: {}',
  'trial: { people: Anyone, channels: [c012ab3cd] }',
  'caps: { daily: None, per_person: , people: { me: 2.5 } }',
  'model: { provider: Offline }',
  'direct_messages: { allow: team }',
  'digest: { every: Monday, at: 8 }',
  'sources: [{ path: a, audience: team }]',
  "lists: [{ id: 'https://a.slack.com/lists/T1/F012AB3CD', audience: team }]\nrepairs: { list: 'https://a.slack.com/lists/T1/F012AB3CD' }",
  'lists: [{ id: f012ab3cd, audience: team, columns: }]',
  'mcp: { a: { command: x, tools: { t: { results: team, arguments: any } } } }',
])('an editor and start both accept %j', (text) => {
  expect(verdicts(text)).toEqual({ editor: true, start: true });
});

test.for([
  'ownr: me',
  'owner:',
  'name: 5',
  'people: [me]',
  'people: { me: { slak: U012AB3CD } }',
  'people: { me: { slack: Fran } }',
  'labels: { finance: me }',
  'direct_messages: { allow: everyone }',
  'sources: [{ path: a }]',
  'sources: [{ path: a, audience: team, rules: [{ match: x }] }]',
  'lists: [{ id: Tasks, audience: team }]',
  'lists: [{ id: F012AB3CD, audience: team, columns: { when: x } }]',
  'model: { provider: gemini }',
  'model: offline',
  'memory: { read: yes please }',
  'trial: { people: me }',
  'trial: { peple: [me] }',
  'caps: { daily: lots }',
  'caps: { daily: -1 }',
  'health: { port: http }',
  'retention: { days: 1 }',
  'digest: { every: month }',
  'timing: { settle: 1 }',
  'mcp: { a: { command: x } }',
])('an editor and start both refuse %j', (text) => {
  expect(verdicts(text)).toEqual({ editor: false, start: false });
});

test('every key has a type and a description, and no description is left over', () => {
  const paths = new Set<string>();
  const visit = (node, path: string[]) => {
    expect(node.type ?? node.anyOf ?? node.enum ?? node.pattern, path.join('.')).toBeDefined();
    for (const inner of [...(node.anyOf ?? []), ...(node.items ? [node.items] : [])]) visit(inner, path);
    const keys = { ...node.properties, ...(node.additionalProperties && { '*': node.additionalProperties }) };
    for (const [key, inner] of Object.entries<{ description?: string }>(keys)) {
      paths.add([...path, key].join('.'));
      expect(inner.description, [...path, key].join('.')).toBeTruthy();
      visit(inner, [...path, key]);
    }
  };
  visit(schema, []);
  expect([...paths].toSorted()).toEqual(Object.keys(KEY_DESCRIPTIONS).toSorted());
});
