import { INIT } from '../wording/init.js';
import { refuse } from './dialogue.js';

export type ProviderName = 'anthropic' | 'openai' | 'offline';

/** Each one answers a question, which is then not asked. None holds a token, since other users can see a flag. */
export interface InitFlags {
  config: string;
  name?: string;
  provider?: ProviderName;
  model?: string;
  owner?: string;
  person?: string[];
  label?: string[];
  teamGuest?: string[];
  dm?: string;
  memory?: boolean;
  list?: string[];
  source?: string;
  audience?: string;
  force?: boolean;
}

/** Names all that are missing at once, before Slack is asked anything. */
export function requireFlags(flags: InitFlags, { canAsk }: { canAsk: boolean }): void {
  const needs = {
    owner: !canAsk,
    provider: !canAsk,
    model: !canAsk && flags.provider === 'openai',
    audience: !canAsk && flags.source !== undefined,
    source: !canAsk && flags.audience !== undefined,
  };
  const missing = (['owner', 'provider', 'model', 'audience', 'source'] as const).filter(
    (flag) => needs[flag] && !flags[flag]?.trim(),
  );
  if (missing.length > 0) refuse(INIT.missingFlags(missing));
}

/** `finance=a,b` in two. A link may hold a `=` of its own, so it is the last that counts. */
export function pairIn(text: string): [left: string, right: string] | undefined {
  const at = text.lastIndexOf('=');
  return at < 0 ? undefined : [text.slice(0, at).trim(), text.slice(at + 1).trim()];
}

export function itemsIn(text: string): string[] {
  return text
    .split(/[,;]/)
    .map((item) => item.trim())
    .filter(Boolean);
}
