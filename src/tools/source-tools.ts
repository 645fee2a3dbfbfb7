import { z } from 'zod';
import { GAPS } from '../wording/notices.js';
import { TOOL_DESCRIPTIONS, TOOL_RESULTS } from '../wording/prompts.js';
import { defineTool } from './tool.js';

const PASSAGES_PER_SEARCH = 8;
/** At most 36,000 characters. */
const PASSAGES_PER_PAGE = 30;

export const searchSources = defineTool({
  name: 'search_sources',
  description: TOOL_DESCRIPTIONS.searchSources,
  input: z.object({ query: z.string().min(1) }),
  async run({ query }, { gate, sources }) {
    const passages = gate.admitAll(await sources.search(gate.clearance, query, PASSAGES_PER_SEARCH));
    return passages.length > 0 ? TOOL_RESULTS.passages(passages) : TOOL_RESULTS.noMatch;
  },
});

export const readSource = defineTool({
  name: 'read_source',
  description: TOOL_DESCRIPTIONS.readSource,
  input: z.object({ source: z.string(), page: z.int().min(1).optional() }),
  async run({ source, page = 1 }, { gate, sources, notes }) {
    const all = await sources.read(gate.clearance, source);
    if (all.length === 0) return TOOL_RESULTS.noSource;
    const pages = Math.ceil(all.length / PASSAGES_PER_PAGE);
    const shown = Math.min(page, pages);
    const passages = gate.admitAll(all.slice((shown - 1) * PASSAGES_PER_PAGE, shown * PASSAGES_PER_PAGE));
    notes.gaps.push(...passages.filter(({ unreadable }) => unreadable).map(GAPS.unreadable));
    return TOOL_RESULTS.passages(passages, { page: shown, pages });
  },
});
