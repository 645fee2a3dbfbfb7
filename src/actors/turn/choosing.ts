import { pause, type Clock } from '../../clock.js';
import { following } from '../../signals.js';
import type { Caller } from '../job.js';
import type { Choice, Provider } from '../provider.js';

/** Someone is waiting for an answer that this only stands in front of. */
const DEADLINE_MS = 8000;

/** A side decision that gives way to its default if it is slow. Throws only when aborted. */
export async function chooseQuickly(
  { provider, clock }: { provider: Provider; clock: Clock },
  question: string,
  options: readonly string[],
  { signal, onUsage }: Caller,
): Promise<Choice | undefined> {
  // The question may hold a message whose edit or deletion is what ended the turn.
  signal.throwIfAborted();
  const late = following(signal);
  const asked = provider.choose?.(question, options, late.signal, onUsage).catch(() => undefined);
  const chosen = await Promise.race([asked, pause(clock, DEADLINE_MS, late.signal)]);
  late.abort();
  signal.throwIfAborted();
  return chosen && options.includes(chosen.choice) ? chosen : undefined;
}
