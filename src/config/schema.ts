import { z } from 'zod';
import { BUILT_IN_LABELS, OWNER, TEAM } from '../access/labels.js';
import { DEFAULT_PACE } from '../actors/turn/progress.js';
import { DigestEntry } from './digest-entry.js';
import { Account, Conversation, Name, named, optional } from './fields.js';
import { ListFields } from './list-entry.js';
import { ANY, labelsNamedIn, McpServers } from './mcp-entry.js';
import { MemoryEntry } from './memory-entry.js';
import { ModelEntry } from './model-entry.js';
import { PersonalEntry } from './personal-entry.js';
import { RepairsEntry } from './repairs-entry.js';
import { CapsEntry, HealthEntry, RetentionEntry, TrialEntry } from './running-entries.js';
import { SourceEntry } from './source-entry.js';

const seconds = (defaultMs: number) =>
  z
    .number()
    .positive()
    .max(86_400)
    .default(defaultMs / 1000);

const Fields = z.strictObject({
  name: z.string().trim().min(1).default('JR'),
  data_dir: z.string().min(1).default('./data'),
  owner: Name,
  people: named(
    optional(
      z.strictObject(
        { slack: Account.optional(), team: z.boolean().default(false) },
        'must be like { slack: U012AB3CD }',
      ),
      {},
    ),
  ),
  labels: named(optional(z.array(Name, 'must be a list of people, such as [founder, treasurer]'), [])),
  bank_details: Name.default(OWNER),
  trusted_apps: optional(z.array(Account), []),
  direct_messages: optional(
    z.strictObject({
      allow: z
        .union([Name.pipe(z.literal(TEAM)), z.array(Name)], 'must be a list of people, or the word team')
        .optional(),
      forum: Conversation.optional(),
    }),
    {},
  ),
  sources: optional(z.array(SourceEntry), []),
  lists: optional(z.array(ListFields, 'must be a list, such as [{ id: F012AB3CD, audience: team }]'), []),
  mcp: McpServers,
  model: ModelEntry,
  digest: DigestEntry,
  repairs: RepairsEntry,
  memory: MemoryEntry,
  personal: PersonalEntry,
  trial: TrialEntry,
  caps: CapsEntry,
  health: HealthEntry,
  retention: RetentionEntry,
  limits: optional(
    z.strictObject({
      concurrent_turns: z.int().min(1).max(1000).default(16),
      concurrent_goals: z.int().min(1).max(1000).default(4),
    }),
    {},
  ),
  timing: optional(
    z
      .strictObject({
        settle_seconds: z.number().positive().max(600).default(20),
        watch_seconds: z.number().positive().max(3600).default(30),
        amend_seconds: z
          .number()
          .min(0)
          .max(3600)
          .default(DEFAULT_PACE.amendMs / 1000),
        still_working_seconds: z
          .number()
          .positive()
          .max(90)
          .default(DEFAULT_PACE.stillWorkingMs / 1000),
        turn_least_seconds: seconds(DEFAULT_PACE.leastMs),
        turn_stall_seconds: seconds(DEFAULT_PACE.stallMs),
        turn_most_seconds: seconds(DEFAULT_PACE.mostMs),
      })
      .refine((timing) => timing.turn_least_seconds <= timing.turn_most_seconds, {
        path: ['turn_most_seconds'],
        message: 'must not be less than turn_least_seconds',
      }),
    {},
  ),
});

export const ConfigFile = Fields.superRefine((config, context) => {
  const problem = (path: PropertyKey[], message: string) => context.addIssue({ code: 'custom', path, message });
  const requirePerson = (path: PropertyKey[], name: string) => {
    if (!Object.hasOwn(config.people, name)) problem(path, `names "${name}", who is not listed under people`);
  };
  requirePerson(['owner'], config.owner);
  const requireLabel = (path: PropertyKey[], label: string) => {
    if (!BUILT_IN_LABELS.includes(label) && !Object.hasOwn(config.labels, label))
      problem(path, `names "${label}", which is not listed under labels`);
  };
  requireLabel(['bank_details'], config.bank_details);
  for (const [index, { id, audience }] of config.lists.entries()) {
    if (typeof audience === 'string') requireLabel(['lists', index, 'audience'], audience);
    if (config.lists.findIndex((other) => other.id === id) < index) problem(['lists', index, 'id'], 'is listed twice');
  }
  const { list } = config.repairs;
  if (list !== undefined && !config.lists.some(({ id }) => id === list))
    problem(['repairs', 'list'], `names ${list}, which is not listed under lists: add it there, with its audience`);
  for (const { path, label } of labelsNamedIn(config.mcp)) requireLabel(['mcp', ...path], label);
  if (Object.keys(config.mcp).length > 0 && Object.hasOwn(config.labels, ANY))
    problem(['labels', ANY], 'cannot be told from the word any under mcp: rename it');
  for (const [label, names] of Object.entries(config.labels)) {
    if (BUILT_IN_LABELS.includes(label)) problem(['labels', label], 'is built in, and cannot be redefined');
    for (const [index, name] of names.entries()) requirePerson(['labels', label, index], name);
  }
  const { allow } = config.direct_messages;
  for (const [index, name] of (Array.isArray(allow) ? allow : []).entries())
    requirePerson(['direct_messages', 'allow', index], name);
  const tried = config.trial?.people;
  for (const [index, name] of (Array.isArray(tried) ? tried : []).entries())
    requirePerson(['trial', 'people', index], name);
  for (const name of Object.keys(config.caps.people)) requirePerson(['caps', 'people', name], name);
  if (config.personal?.name.toLowerCase() === config.name.toLowerCase())
    problem(['personal', 'name'], `must differ from the team assistant's name, ${config.name}`);
  if (config.personal && config.people[config.owner] && !config.people[config.owner]?.slack)
    problem(
      ['personal'],
      `needs the owner's Slack ID under people.${config.owner}, since that says what they may read`,
    );

  const bound = new Map<string, string>();
  for (const [name, { slack }] of Object.entries(config.people)) {
    if (slack === undefined) continue;
    if (bound.has(slack)) problem(['people', name, 'slack'], `is already the account of ${bound.get(slack)}`);
    bound.set(slack, name);
  }
});
export type ConfigFile = z.infer<typeof ConfigFile>;
