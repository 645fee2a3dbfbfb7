import { codeOf } from '../errors.js';
import { complain, describeFailure } from './failure.js';

/** What a shell reports of any program whose reader has left. It is not success: the command may not have finished. */
const BROKEN_PIPE = 141;

const cleanups = new Set<() => Promise<void>>();
let isLeaving = false;

/** For what must not be left behind if the command is cut short. Returns the function that withdraws it. */
export function beforeLeaving(cleanup: () => Promise<void>): () => void {
  cleanups.add(cleanup);
  return () => void cleanups.delete(cleanup);
}

/** Ends the process, with no stack trace, on trouble that reaches no command's `catch`. */
export function leaveOnTrouble(): void {
  process.stdout.on('error', (error) => {
    // A reader such as `head` may leave before the output ends.
    if (codeOf(error) === 'EPIPE') return leave(BROKEN_PIPE);
    fail(error);
    leave(1);
  });
  // With nowhere to complain, the exit status still tells.
  process.stderr.on('error', () => {});
  process.on('uncaughtException', (error) => {
    // `start` has a listener of its own, which writes to its log.
    if (process.listenerCount('uncaughtException') > 1) return;
    fail(error);
    leave(1);
  });
}

/** Says why the command has failed, unless that only follows from its being cut short. */
export function fail(error: unknown): void {
  if (isLeaving) return;
  complain(describeFailure(error, Boolean(process.env.THREADWORK_DEBUG)));
  process.exitCode = 1;
}

function leave(status: number): void {
  if (isLeaving) return;
  isLeaving = true;
  process.exitCode = status;
  void Promise.allSettled([...cleanups].map((cleanup) => cleanup())).then(() => process.exit(status));
}
