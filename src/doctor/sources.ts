import { masked } from '../access/masked.js';
import { survey } from '../sources/folders.js';
import { Holdings } from '../sources/holdings.js';
import type { LibraryFile } from '../sources/library-file.js';
import { settingsOf } from '../sources/library.js';
import { listFiles } from '../sources/listing.js';
import { Reader } from '../sources/reader.js';
import { meetingProblems } from '../sources/records.js';
import { SOURCES as SAY } from '../wording/doctor.js';
import { failed, note, ok, warning, type Check, type Finding } from './check.js';

const NOT_A_DOCUMENT = 'it is not a document';

export const sources: Check = {
  id: 'sources',
  title: 'Sources',
  limitMs: 30 * 60_000,
  async *run({ need, known, clock, signal }) {
    const config = need('config');
    const reader = new Reader(clock);
    signal.addEventListener('abort', () => reader.close());
    const holdings = new Holdings(reader);
    await holdings.scan(settingsOf(config));
    const { files } = holdings;
    // Some files fail only when they are cut into passages.
    for (const file of files) await file.passages(file.labels, reader);
    known.files = files;
    if (config.folders.length === 0) return yield note(SAY.none);

    const found = survey(config.folders);
    const { problems } = listFiles(found);
    const others = problems.filter((problem) => problem.endsWith(NOT_A_DOCUMENT)).length;
    const read = files.filter(({ standing, cutProblem }) => standing.type === 'read' && !cutProblem).length;
    const paths = new Set(files.map(({ file }) => file.path));
    const empty = found.roots
      .filter(({ entries }) => ![...entries.keys()].some((path) => paths.has(path)))
      .filter(({ name }) => !problems.some((problem) => problem.startsWith(`${name} is skipped: it cannot be read`)));
    if (read > 0) yield ok(SAY.read(read, config.folders.length, others));
    yield* [
      ...empty.map(({ name }) => warning(SAY.empty(name || '.'))),
      ...problems.filter((problem) => !problem.endsWith(NOT_A_DOCUMENT)).map(ofListing),
      ...files.flatMap(ofFile),
      ...meetingProblems(files).map((problem) => warning(SAY.inTwo(problem))),
    ].map(withoutBankDetails);
  },
};

function ofListing(problem: string): Finding {
  if (problem.startsWith('The rule ')) return warning({ what: `${problem}.`, fix: SAY.mendRule });
  if (problem.endsWith('are not read')) return warning({ what: `${problem}.`, fix: SAY.mendLink });
  return failed({ what: `${problem}.`, fix: SAY.mendFolder });
}

/** A file that is merely unreadable is a gap that answers name. Of a withheld one, nobody who asks is told. */
function ofFile({ file: { name }, standing, cutProblem }: LibraryFile): Finding[] {
  if (standing.type === 'withheld') return [failed(SAY.withheld(name, standing.problem))];
  const problem = standing.type === 'read' ? cutProblem : standing.problem;
  if (problem) return [warning(SAY.unreadable(name, problem.message))];
  return standing.type === 'read' && standing.document.omitted !== undefined ? [warning(SAY.partial(name))] : [];
}

export const withoutBankDetails = (finding: Finding): Finding => ({ ...finding, what: masked(finding.what) });
