import { stringify } from 'yaml';
import { TEAM } from '../access/labels.js';
import { SCHEMA_FILE } from '../config/json-schema.js';
import { DAILY_DOLLARS } from '../config/running-entries.js';
import { CONFIG_COMMENTS } from '../wording/init.js';
import type { Audience } from './audiences.js';
import type { ListChoice } from './lists.js';
import type { Account } from './members.js';
import type { ModelChoice } from './model.js';
import type { Team } from './people.js';
import { pathFrom, type Place } from './place.js';
import type { SourceChoice } from './source.js';

/** All that the configuration will say. It holds no secret. */
export interface Plan {
  name: string;
  team: Team;
  model: ModelChoice['entry'];
  hasMemory: boolean;
  lists: readonly ListChoice[];
  source?: SourceChoice;
}

/** A configuration that is meant to be read and edited. Every value passes through the YAML library. */
export function configText(plan: Plan, { folder, dataDir }: Pick<Place, 'folder' | 'dataDir'>): string {
  const { name, team, model, hasMemory, lists, source } = plan;
  const keyOf = (account: Account) => team.people.get(account);
  const person = ([account, key]: [Account, string]) => {
    const entry = { slack: account.id, ...(team.teamGuests.includes(account) && { team: true }) };
    return `${flow(key)}: ${flow(entry)} # ${CONFIG_COMMENTS.person(account)}`;
  };
  const item = (fields: object, audience: Audience) =>
    typeof audience === 'string'
      ? `- ${flow({ ...fields, audience })}`
      : `- ${flow({ ...fields, audience: { channel: audience.id } })} # #${audience.name}`;

  const sections: [comment: string, ...lines: string[]][] = [
    [
      `yaml-language-server: $schema=./${SCHEMA_FILE}\n${CONFIG_COMMENTS.head}`,
      `name: ${flow(name)}`,
      `data_dir: ${flow(pathFrom(folder, dataDir))}`,
    ],
    [CONFIG_COMMENTS.trial, `trial: ${flow({ people: [keyOf(team.owner)] })}`],
    [CONFIG_COMMENTS.caps, `caps: ${flow({ daily: DAILY_DOLLARS })}`],
    [CONFIG_COMMENTS.people, `owner: ${flow(keyOf(team.owner))}`, block('people', [...team.people].map(person))],
    [
      CONFIG_COMMENTS.labels,
      block(
        'labels',
        [...team.labels].map(([label, holders]) => `${flow(label)}: ${flow(holders.map(keyOf))}`),
      ),
    ],
    [
      CONFIG_COMMENTS.directMessages,
      `direct_messages: ${flow({ allow: team.directMessages === TEAM ? TEAM : team.directMessages.map(keyOf) })}`,
    ],
    [
      CONFIG_COMMENTS.sources,
      block('sources', source ? [item({ path: pathFrom(folder, source.path) }, source.audience)] : []),
    ],
    [
      CONFIG_COMMENTS.lists,
      block(
        'lists',
        lists.map(({ id, audience }) => item({ id }, audience)),
      ),
    ],
    [CONFIG_COMMENTS.model, `model: ${flow(model)}`],
    [CONFIG_COMMENTS.memory, `memory: ${flow({ read: hasMemory, write: hasMemory })}`],
  ];
  return sections.map(([comment, ...lines]) => `${[comment.replace(/^/gm, '# '), ...lines].join('\n')}\n`).join('\n');
}

function flow(value: unknown): string {
  // Written as the only item of a list, a value is quoted wherever any place in YAML would need it.
  const options = { collectionStyle: 'flow', lineWidth: 0, blockQuote: false, flowCollectionPadding: false } as const;
  if (typeof value !== 'object' || value === null || Array.isArray(value))
    return stringify([value], options).trim().slice(1, -1);
  const pairs = Object.entries(value).map(([key, inner]) => `${key}: ${flow(inner)}`);
  return `{ ${pairs.join(', ')} }`;
}

function block(key: string, lines: readonly string[]): string {
  return [`${key}:`, ...lines].join('\n  ');
}
