import { z } from 'zod';
import { TEAM, type Label } from '../access/labels.js';
import { Name, named, optional } from './fields.js';

/** In `arguments`: whatever the turn may read. */
export const ANY = 'any';
/** `${NAME}` stands for a variable of the environment. */
export const VARIABLE = /\$\{([A-Za-z_]\w*)\}/g;

const OWN_TOKENS = /\$\{(?:SLACK_BOT_TOKEN|SLACK_APP_TOKEN|ANTHROPIC_API_KEY|OPENAI_API_KEY|TYPESAFE_API_KEY)\}/i;
/** With no `__` in it, so that the name of a tool says for certain which server it belongs to. */
const SERVER_NAME = /^(?=.{1,24}$)[a-z][a-z\d]*(?:[-_][a-z\d]+)*$/;
const LOOPBACK = /^(?:localhost|127(?:\.\d+){3}|\[::1\])$/;

const Text = z
  .string('must be text: put it in quotes')
  .refine((text) => !text.replace(VARIABLE, '').includes('${'), 'must write a variable as ${NAME}')
  .refine((text) => !OWN_TOKENS.test(text), "names one of Threadwork's own tokens: give the server one of its own");

const Address = Text.refine(
  isSafeAddress,
  'must be an https address, or http on this machine, with no password in it and no variable in its host',
);

export const ToolArguments = z.preprocess(
  (value) => (typeof value === 'string' ? [value] : (value ?? [TEAM])),
  z
    .array(Name, 'must be a list of labels, or the word any')
    .min(1, 'must name a label, such as public')
    .refine((labels) => labels.length < 2 || !labels.includes(ANY), 'must be a list of labels, or any alone'),
);

const ToolEntry = z.strictObject(
  {
    results: Name,
    write: z.boolean('must be true or false').optional(),
    arguments: ToolArguments,
  },
  'must be like { results: team }',
);
export type ToolEntry = z.infer<typeof ToolEntry>;

const ServerEntry = z
  .strictObject(
    {
      command: Text.min(1).optional(),
      args: optional(z.array(Text, 'must be a list'), []),
      env: optional(z.record(z.string().regex(/^[A-Za-z_]\w*$/, 'must be the name of a variable'), Text), {}),
      url: Address.optional(),
      headers: optional(z.record(z.string().regex(/^[\w-]+$/, 'must be the name of a header'), Text), {}),
      tools: z
        .record(z.string().min(1).max(128), ToolEntry, 'must name each allowed tool, as in search: { results: team }')
        .refine((tools) => Object.keys(tools).length > 0, 'must name at least one tool'),
    },
    'must have a command or a url, and tools',
  )
  .transform(({ command, args, env, url, headers, tools }, context) => {
    const refuse = (path: string[], message: string) => {
      context.addIssue({ code: 'custom', path, message });
      return z.NEVER;
    };
    if (url === undefined) {
      if (command === undefined) return refuse([], 'must have a command or a url');
      if (Object.keys(headers).length > 0) return refuse(['headers'], 'goes with url, not with command');
      return { reach: { command, args, env }, tools };
    }
    if (command !== undefined) return refuse(['url'], 'cannot stand beside command: keep one');
    if (args.length > 0) return refuse(['args'], 'goes with command, not with url');
    if (Object.keys(env).length > 0) return refuse(['env'], 'goes with command, not with url');
    return { reach: { url, headers }, tools };
  });

/** How a server is started or reached. */
export type Reach =
  { command: string; args: string[]; env: Record<string, string> } | { url: string; headers: Record<string, string> };

/** The `mcp` key. */
export const McpServers = named(ServerEntry).superRefine((servers, context) => {
  for (const name of Object.keys(servers).filter((key) => !SERVER_NAME.test(key))) {
    const message = 'must be a name of at most 24 letters a to z and digits, with single - or _ between words';
    context.addIssue({ code: 'custom', path: [name], message });
  }
});
export type McpServers = Record<string, { reach: Reach; tools: Record<string, ToolEntry> }>;

/** Every label that the key names, with its path below the key. */
export function labelsNamedIn(servers: McpServers): { path: PropertyKey[]; label: Label }[] {
  return Object.entries(servers).flatMap(([server, { tools }]) =>
    Object.entries(tools).flatMap(([tool, entry]) => [
      { path: [server, 'tools', tool, 'results'], label: entry.results },
      ...entry.arguments
        .map((label, index) => ({ path: [server, 'tools', tool, 'arguments', index], label }))
        .filter(({ label }) => label !== ANY),
    ]),
  );
}

function isSafeAddress(text: string): boolean {
  if (!URL.canParse(text)) return false;
  const { protocol, hostname, username, password } = new URL(text);
  if (username || password || hostname.includes('$')) return false;
  return protocol === 'https:' || (protocol === 'http:' && LOOPBACK.test(hostname));
}
