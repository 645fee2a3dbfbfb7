import type { Clock } from '../clock.js';
import type { Environment } from '../config/environment.js';
import { codeOf } from '../errors.js';
import { printable } from '../text.js';
import { RUN, UNMET } from '../wording/doctor.js';
import {
  failed,
  skipped,
  STATUSES,
  Verdict,
  type Check,
  type Facts,
  type Finding,
  type Status,
  type Visit,
} from './check.js';

/** Room to wait out one of Slack's rate limits. A request that gets no answer ends much sooner. */
export const LIMIT_MS = 90_000;

export interface Result extends Pick<Check, 'id' | 'title'> {
  /** That of its worst finding. */
  status: Status;
  findings: Finding[];
}

export interface Examination extends Pick<Visit, 'configFile' | 'clock'> {
  shell: Environment;
  /** Lets the running check end, so that nothing is made after the tidying up, and skips the rest. */
  interruption?: AbortSignal;
  onCheck?: (check: Check) => void;
}

/** Runs the checks in order. Whatever becomes of one, the next is run. */
export async function* examine(checks: readonly Check[], examination: Examination): AsyncGenerator<Result> {
  const known: Partial<Facts> = {};
  for (const check of checks) {
    examination.onCheck?.(check);
    const isCutOff = examination.interruption?.aborted && !check.tidiesUp;
    const findings = isCutOff ? [skipped(RUN.interrupted)] : await findingsOf(check, examination, known);
    const status = STATUSES.find((one) => findings.some((finding) => finding.status === one));
    if (status) yield { id: check.id, title: check.title, status, findings: findings.map(inOneLine) };
  }
}

async function findingsOf(check: Check, examination: Examination, known: Partial<Facts>): Promise<Finding[]> {
  const { configFile, shell, clock } = examination;
  const { limitMs = LIMIT_MS } = check;
  const over = new AbortController();
  const findings: Finding[] = [];
  const need: Visit['need'] = (name) => {
    const fact = known[name];
    if (fact === undefined) throw new Verdict(skipped(UNMET[name]));
    return fact;
  };
  const collect = async () => {
    for await (const finding of check.run({ configFile, shell, clock, signal: over.signal, known, need }))
      findings.push(finding);
  };
  try {
    await Promise.race([deadline(clock, limitMs, over.signal), collect()]);
    return findings;
  } catch (error) {
    // A library's error may quote what it was given, so only its kind is shown.
    const kind = codeOf(error) ?? (error instanceof Error ? error.name : typeof error);
    return [...findings, error instanceof Verdict ? error.finding : failed(RUN.crashed(kind))];
  } finally {
    over.abort();
  }
}

function deadline(clock: Clock, ms: number, over: AbortSignal): Promise<never> {
  return new Promise((_, reject) => {
    const cancel = clock.after(ms, () => reject(new Verdict(failed(RUN.late(ms / 1000)))));
    over.addEventListener('abort', cancel);
  });
}

/** The name of a file or a person must not be able to drive the terminal, or pass for a line of the report. */
function inOneLine({ status, what, fix }: Finding): Finding {
  const plain = (text: string) => printable(text).replace(/\s+/g, ' ');
  return { status, what: plain(what), ...(fix !== undefined && { fix: plain(fix) }) };
}
