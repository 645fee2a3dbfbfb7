// The configuration as an editor sees it. Zod describes what a field is after our preprocessing, and an editor must be
// told what may be written before it. Rules that join two keys, such as that the owner is a person, are left to `start`.
import { z } from 'zod';
import { KEY_DESCRIPTIONS } from '../wording/config-keys.js';
import { Account, Conversation, ListId } from './fields.js';
import { ToolArguments } from './mcp-entry.js';
import { TrialEntry } from './running-entries.js';
import { ConfigFile } from './schema.js';

type Json = z.core.JSONSchema.BaseSchema;
type Field = z.core.$ZodType;

export const SCHEMA_FILE = 'threadwork.schema.json';

/** The other ways in which a field may be written. */
const ALSO = new Map<Field, Json>([
  [ListId, { type: 'string', pattern: '^https://[^/]+/lists/\\w+/\\w+' }],
  [ToolArguments, { type: 'string' }],
  [TrialEntry, { type: 'boolean' }],
]);

function configSchema(): Json {
  const schema = z.toJSONSchema(ConfigFile, { io: 'input', target: 'draft-7', override: asWritten });
  return { title: 'Threadwork configuration', ...described(schema, []) };
}

export function configSchemaText(): string {
  return `${JSON.stringify(configSchema(), null, 2)}\n`;
}

function asWritten({ zodSchema: field, jsonSchema: json }: { zodSchema: Field; jsonSchema: Json }): void {
  if (field instanceof z.ZodObject) {
    const fields = Object.entries<Field>(field.shape);
    json.required = fields.filter(([, one]) => !z.safeParse(one, undefined).success).map(([key]) => key);
    if (json.required.length === 0) delete json.required;
    json.properties = Object.fromEntries(fields.map(([key, one]) => [key, orEmpty(one, json.properties?.[key])]));
  }
  if (field instanceof z.ZodRecord) json.additionalProperties = orEmpty(field.valueType, json.additionalProperties);
  if (field instanceof z.ZodPipe && (field.out instanceof z.ZodEnum || field.out instanceof z.ZodLiteral)) {
    const words = (field.out instanceof z.ZodEnum ? field.out.options : [...field.out.values]).map(String);
    // The enum is what an editor offers, and the pattern lets `Anthropic` pass too.
    json.anyOf = [{ enum: words }, { pattern: `^(?:${words.map(inAnyCase).join('|')})$` }];
    delete json.pattern;
  }
  // An ID may be written in any case.
  if ([Account, Conversation, ListId.out].some((id) => id === field) && json.pattern)
    json.pattern = json.pattern.replace(/\[[A-Z-]+|[A-Z]/g, (part) =>
      part.length === 1 ? inAnyCase(part.toLowerCase()) : part + part.slice(1).toLowerCase(),
    );
  const other = ALSO.get(field);
  if (other) {
    const usual = { ...json };
    for (const key of Object.keys(json)) delete json[key];
    json.anyOf = [usual, other];
  }
}

/** A key with nothing under it is null, which preprocessing may take for the default. */
function orEmpty(field: Field, json: Json | boolean = false): Json | boolean {
  const isPreprocessed = field instanceof z.ZodPipe || field instanceof z.ZodPrefault;
  if (typeof json === 'boolean' || !isPreprocessed || !z.safeParse(field, null).success) return json;
  // A refined object is visited again, with the properties of the one that it refines.
  return json.anyOf?.some(({ type }) => type === 'null') ? json : { anyOf: [json, { type: 'null' }] };
}

function inAnyCase(word: string): string {
  return word.replace(/[a-z]/g, (letter) => `[${letter}${letter.toUpperCase()}]`);
}

/** A copy with each key's description. A path names no item of a list, and has * for a name of the user's own. */
function described(json: Json, path: readonly string[]): Json {
  const { properties, additionalProperties, items, anyOf, default: standard, ...rest } = json;
  const under = (key: string, inner: Json | boolean) =>
    typeof inner === 'boolean'
      ? inner
      : { description: KEY_DESCRIPTIONS[[...path, key].join('.')], ...described(inner, [...path, key]) };
  return {
    ...rest,
    ...(standard !== null && standard !== undefined && { default: standard }),
    ...(anyOf && { anyOf: anyOf.map((one) => described(one, path)) }),
    ...(typeof items === 'object' && !Array.isArray(items) && { items: described(items, path) }),
    ...(properties && {
      properties: Object.fromEntries(Object.entries(properties).map(([key, inner]) => [key, under(key, inner)])),
    }),
    ...(additionalProperties !== undefined && { additionalProperties: under('*', additionalProperties) }),
  };
}
