import { OWNER } from '../access/labels.js';
import type { Policy } from '../access/policy.js';
import { screenedSources, screenedTool } from '../actors/scope/screening.js';
import type { Sources } from '../actors/sources.js';
import type { Tool } from '../tools/tool.js';
import type { Venue } from './venue.js';

/** The parts to be tested, and how to bring them into a turn. */
export interface Subject {
  tools?: readonly Tool[];
  sources?: readonly Sources[];
  /** Opens a new venue for each walk. By default, Slack in the sandbox. */
  venue?: () => Venue | Promise<Venue>;
  question?: string;
  /** What the model calls in every turn, before it answers. */
  calls?: readonly { name: string; input: unknown }[];
  /** The labels that the asker holds, beside `public`, `team` and `owner`. */
  labels?: readonly string[];
  /** Words that the question or the calls bring up. The model must get them, and never once an outsider has joined. */
  secret?: string;
}

/** A subject as the runtime would take it in, with the asker as its owner. */
export function partsOf({ sources = [], tools = [], labels = [] }: Subject, asker: string) {
  const policy = policyFor(asker, labels);
  return {
    sources: sources.map((added) => screenedSources(added, () => OWNER)),
    tools: tools.map((added) => screenedTool(added, () => OWNER)),
    policy: () => policy,
  };
}

function policyFor(account: string, labels: readonly string[]): Policy {
  const owner = { name: 'asker', account, team: false };
  return {
    owner,
    people: [owner],
    keepers: new Map([OWNER, ...labels].map((label) => [label, [owner]])),
    bankDetails: OWNER,
    trustedApps: [],
    directMessages: { allow: [owner] },
  };
}
