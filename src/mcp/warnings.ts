import { permits, PUBLIC, TEAM, union, type Clearance, type Label } from '../access/labels.js';
import { labelsHeldBy, type Policy } from '../access/policy.js';
import type { Environment } from '../config/environment.js';
import type { McpServers, ToolEntry } from '../config/mcp-entry.js';
import { MCP_WARNINGS } from '../wording/mcp.js';
import { uncarried } from './rules.js';
import { unsetVariables } from './variables.js';

/** What is valid in the configuration and yet can never work, each with its remedy. Starts no server. */
export function mcpWarnings(servers: McpServers, policy: Policy, env: Environment): string[] {
  return Object.entries(servers).flatMap(([server, { reach, tools }]) => [
    ...unsetVariables(reach, env).map((variable) => MCP_WARNINGS.unset(server, variable)),
    ...Object.entries(tools).flatMap(([tool, entry]) => neverOffered(`mcp.${server}.tools.${tool}`, entry, policy)),
  ]);
}

function neverOffered(key: string, tool: ToolEntry, policy: Policy): string[] {
  const clearance = narrowestWith(tool.results, policy);
  if (!clearance) return [MCP_WARNINGS.noReader(key, tool.results)];
  const extra = uncarried(tool, clearance);
  if (extra.length === 0) return [];
  const remedy = union(tool.arguments, extra).filter((label) => label !== PUBLIC);
  return [MCP_WARNINGS.neverOffered(key, tool.results, extra, remedy)];
}

/** Each reader can only narrow a room, so the narrowest that reads a label holds all of its keepers. */
function narrowestWith(label: Label, policy: Policy): Clearance | undefined {
  if (label === PUBLIC || label === TEAM) return union([PUBLIC, label]);
  const held = (policy.keepers.get(label) ?? []).flatMap(({ account }) =>
    account === undefined ? [] : [labelsHeldBy(policy, { account, standing: 'member' })],
  );
  return held[0]?.filter((common) => held.every((own) => permits(own, [common])));
}
