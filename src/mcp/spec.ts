import type { Tool as Listed } from '@modelcontextprotocol/client';
import { z } from 'zod';
import type { ToolSpec } from '../actors/provider.js';
import { breakPoint, digest, printable } from '../text.js';
import { MCP_DESCRIPTIONS } from '../wording/mcp.js';

export const DESCRIPTION_CHARS = 2000;
export const SCHEMA_CHARS = 8000;

const NAME_CHARS = 64;
const DIGEST_CHARS = 12;
const ENDS_IN_DIGEST = new RegExp(`_[\\da-f]{${DIGEST_CHARS}}$`);
const ANY_OBJECT = { type: 'object', properties: {}, additionalProperties: true };

/**
 * `server__tool`, with a digest if a model API would refuse that. No built-in name and no server's holds `__`.
 * It depends on no other tool, so it gives no sign of one.
 */
export function nameOf(server: string, tool: string): string {
  const name = `${server}__${tool}`;
  const valid = name.replace(/[^\w-]/g, '_');
  if (valid === name && name.length <= NAME_CHARS && !ENDS_IN_DIGEST.test(name)) return name;
  return `${valid.slice(0, NAME_CHARS - DIGEST_CHARS - 1)}_${digest(name).slice(0, DIGEST_CHARS)}`;
}

/** A server's hints can take a tool away, and never grant one. */
export function mayWrite({ annotations }: Listed): boolean {
  return annotations?.destructiveHint === true || annotations?.readOnlyHint === false;
}

/** A placeholder if the server has not listed the tool. */
export function specOf(server: string, tool: string, listed: Listed | undefined, write = false): ToolSpec {
  const wording = write ? MCP_DESCRIPTIONS.write : MCP_DESCRIPTIONS.read;
  const name = nameOf(server, tool);
  if (!listed) return { name, description: wording.unlisted(server, tool), input: ANY_OBJECT };
  const description = wording.listed(server, cut(listed.description ?? tool, DESCRIPTION_CHARS));
  const { $schema: _, ...input } = listed.inputSchema;
  let written = '{}';
  try {
    written = JSON.stringify(input);
    if (written.length <= SCHEMA_CHARS && hasPlainTop(input)) {
      z.fromJSONSchema(z.record(z.string(), z.unknown()).parse(listed.inputSchema));
      return { name, description, input };
    }
  } catch {
    // It is not a schema that we can follow.
  }
  // A schema that a model API refuses would fail every turn, so a doubtful one is only described.
  const described = MCP_DESCRIPTIONS.schema(cut(written, SCHEMA_CHARS));
  return { name, description: `${description}\n${described}`, input: ANY_OBJECT };
}

function hasPlainTop(schema: Partial<Listed['inputSchema']>): boolean {
  return (
    ['oneOf', 'anyOf', 'allOf', 'not', 'enum'].every((keyword) => !(keyword in schema)) &&
    Object.keys(schema.properties ?? {}).every((key) => /^[\w.-]{1,64}$/.test(key))
  );
}

function cut(text: string, limit: number): string {
  return printable(text.slice(0, breakPoint(text, limit)));
}
