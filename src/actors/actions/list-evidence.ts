// What was read from a List is a dated snapshot. It holds for as long as the List keeps its label, and nothing polls it.
import type { Evidence } from '../../access/gate.js';
import { barsBankDetails, conversationsIn, permits, union, type Clearance, type Label } from '../../access/labels.js';
import type { Policy } from '../../access/policy.js';
import type { Layout, ListEntry } from '../lists.js';
import type { Sources } from '../sources.js';

const PREFIX = 'list ';

export function listEvidence({ id, label }: ListEntry, { name, url }: Layout, ...more: Label[]): Evidence {
  const labels = union([label], more);
  return { source: `${name} (List)`, revision: revisionOf(id, labels), labels, url };
}

export function isListEvidence({ revision }: Evidence): boolean {
  return revision.startsWith(PREFIX);
}

/** The List, if it is still configured with the label that it had. */
export function entryFor(lists: readonly ListEntry[], { revision }: Evidence): ListEntry | undefined {
  return lists.find(({ id, label }) => revisionOf(id, [label]) === revision);
}

/** Sources that vouch for what was read from Lists too. */
export function withLists(sources: Sources, lists: () => readonly ListEntry[], policy: () => Policy): Sources {
  const isCurrent = ({ revision }: Evidence, clearance: Clearance) =>
    lists().some(
      ({ id, label }) =>
        revision === revisionOf(id, [label]) ||
        (revision === revisionOf(id, union([label, policy().bankDetails])) && !barsBankDetails(clearance)),
    );
  return {
    conversations: () => [
      ...new Set([...sources.conversations(), ...conversationsIn(lists().map(({ label }) => label))]),
    ],
    search: (...query) => sources.search(...query),
    read: (...source) => sources.read(...source),
    async countIntact(clearance, evidence) {
      const passages = evidence.filter((item) => !isListEvidence(item));
      const changed = passages.length > 0 && passages[await sources.countIntact(clearance, passages)];
      const first = evidence.findIndex(
        (item) =>
          item === changed ||
          (isListEvidence(item) && !(isCurrent(item, clearance) && permits(clearance, item.labels))),
      );
      return first < 0 ? evidence.length : first;
    },
  };
}

function revisionOf(list: string, labels: readonly Label[]): string {
  return `${PREFIX}${list} ${labels.join()}`;
}
