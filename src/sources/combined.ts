import { permits, type Clearance } from '../access/labels.js';
import type { Sources } from '../actors/sources.js';

/** Several sets of sources as one. What one returns outside the clearance is dropped before anything is counted. */
export function combined(all: readonly Sources[]): Sources {
  const ask = async (clearance: Clearance, one: (sources: Sources) => ReturnType<Sources['read']>) =>
    (await Promise.all(all.map(one))).map((passages) => passages.filter(({ labels }) => permits(clearance, labels)));
  return {
    conversations: () => [...new Set(all.flatMap((sources) => sources.conversations()))],

    // Scores from different indexes cannot be compared, so each set's best comes before any second best.
    async search(clearance, query, limit, topic) {
      const found = await ask(clearance, (sources) => sources.search(clearance, query, limit, topic));
      const ranks = Array.from({ length: limit }, (_, rank) => found.flatMap((passages) => passages[rank] ?? []));
      return ranks.flat().slice(0, limit);
    },

    read: async (clearance, source) => (await ask(clearance, (sources) => sources.read(clearance, source))).flat(),

    // Each set stops at the first passage that is not its own, and another may go on from there.
    async countIntact(clearance, evidence) {
      let intact = 0;
      for (let more = Infinity; more > 0 && intact < evidence.length; intact += more) {
        const rest = evidence.slice(intact);
        more = Math.max(0, ...(await Promise.all(all.map((sources) => sources.countIntact(clearance, rest)))));
      }
      return intact;
    },
  };
}
