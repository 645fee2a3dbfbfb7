import { conversationsIn, permits, union, type Label } from '../access/labels.js';
import { isDefined, labelsHeldBy } from '../access/policy.js';
import type { Config } from '../config/config.js';
import { labelsNamedIn } from '../config/mcp-entry.js';
import type { LibraryFile } from '../sources/library-file.js';
import { LABELS as SAY } from '../wording/doctor.js';
import { failed, ok, skipped, warning, type Check, type Facts, type Finding } from './check.js';
import { withoutBankDetails } from './sources.js';

export const labels: Check = {
  id: 'labels',
  title: 'Labels',
  *run({ need, known: { profiles } }) {
    const problems = [...problemsIn(need('config'), need('files'), profiles)];
    yield* problems.map(withoutBankDetails);
    if (!profiles) yield skipped(SAY.keepersUnknown);
    else if (problems.length === 0) yield ok(SAY.sound);
  },
};

function* problemsIn(config: Config, files: Facts['files'], profiles?: Facts['profiles']): Generator<Finding> {
  const { policy } = config;
  const isUndefined = (label: Label) => !isDefined(policy, label) && conversationsIn([label]).length === 0;
  const ofSources = config.folders.flatMap(({ name, label, rules }) =>
    union([label, ...rules.map((rule) => rule.label)]).map((one) => ({ name: name || '.', label: one })),
  );
  for (const { name, label } of ofSources) if (isUndefined(label)) yield failed(SAY.undefinedInSource(name, label));
  for (const { file, labels: all } of files) {
    // What it has from its source has just been reported, once for all the files there.
    for (const label of all.filter((one) => isUndefined(one) && !file.labels.includes(one)))
      yield failed(SAY.undefinedInFile(file.name, label));
  }

  const clearances = policy.people.flatMap(({ account }) => {
    const profile = account === undefined ? undefined : profiles?.get(account);
    if (account === undefined || profile?.deactivated || profile?.standing === 'app') return [];
    return [labelsHeldBy(policy, profile ?? { account, standing: 'member' })];
  });
  const hasReader = (needed: readonly Label[]) => clearances.some((held) => permits(held, needed));
  const inUse = union(
    [policy.bankDetails],
    [...ofSources, ...config.lists, ...labelsNamedIn(config.mcp)].map(({ label }) => label),
    ...files.map((file) => file.labels),
  );
  for (const label of policy.keepers.keys())
    if (!hasReader([label])) yield (inUse.includes(label) ? failed : warning)(SAY.noReader(label));

  // Labels accumulate, so two that each have readers may together have none.
  for (const file of files) {
    const shut = partsOf(file)
      .map((part) => part.filter((label) => policy.keepers.has(label)))
      .find((kept) => kept.length > 1 && kept.every((label) => hasReader([label])) && !hasReader(kept));
    if (shut) yield failed(SAY.noCommonReader(file.file.name, shut));
  }
}

function partsOf({ standing }: LibraryFile): (readonly Label[])[] {
  return standing.type === 'read' ? standing.document.runs.map(({ content }) => content.labels) : [];
}
