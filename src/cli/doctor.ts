import { systemClock } from '../clock.js';
import type { Check } from '../doctor/check.js';
import { CHECKS, LIVE_CHECKS } from '../doctor/checks.js';
import { examine, type Result } from '../doctor/examine.js';
import { REPORT } from '../wording/doctor.js';
import { countsOf, describe, heading } from './doctor-report.js';

export interface DoctorOptions {
  config: string;
  live?: boolean;
  json?: boolean;
}

/** What a shell gives for a command that Ctrl-C ended. */
const INTERRUPTED = 130;

export async function doctor({ config: configFile, live, json }: DoctorOptions): Promise<void> {
  const checks = live ? [...CHECKS, ...LIVE_CHECKS] : CHECKS;
  const stop = new AbortController();
  const interrupt = () => {
    progress(REPORT.stopping);
    stop.abort();
  };
  const onCheck = (check: Check) => {
    progress('');
    if (check === LIVE_CHECKS[0]) {
      if (!json) console.log(heading(REPORT.live));
      // Until now there was nothing to tidy up, and a signal ended the process at once.
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, interrupt);
    }
    progress(REPORT.checking(check.title));
  };

  const results: Result[] = [];
  const examination = { configFile, shell: process.env, clock: systemClock, interruption: stop.signal, onCheck };
  for await (const result of examine(checks, examination)) {
    results.push(result);
    progress('');
    if (!json) console.log(describe(result));
  }
  progress('');
  const counts = countsOf(results);
  process.exitCode = stop.signal.aborted ? INTERRUPTED : counts.failed > 0 ? 1 : 0;
  const report = { ok: process.exitCode === 0, counts, checks: results };
  console.log(json ? JSON.stringify(report, null, 2) : heading(REPORT.summary(counts)));
}

/** One line on a terminal, which the next replaces. */
function progress(text: string): void {
  if (process.stderr.isTTY) process.stderr.write(`\r\u001b[K${text}`);
}
