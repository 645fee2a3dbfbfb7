import { PAUSING } from '../wording/spend.js';
import type { CommandContext, CommandResult } from './commands.js';

export function byOwnerInDirect({ isOwner, direct }: CommandContext): string | undefined {
  if (!isOwner) return PAUSING.ownerOnly;
  return direct ? undefined : PAUSING.inDirect;
}

/** Catching up can bring these in any order, so the one that was written last stands. */
export function setPause(isPaused: boolean, { store, at }: CommandContext): CommandResult {
  const pause = store.pause.getIntact(['pause']);
  if (pause && pause.at > at) return { reply: PAUSING.overtaken };
  // A pause is known by when it began, so saying it again must not tell everyone again.
  const since = pause?.isPaused === isPaused ? pause.since : at;
  const [ifWas, ifWasNot] = isPaused ? [PAUSING.pausedAlready, PAUSING.paused] : [PAUSING.resumed, PAUSING.notPaused];
  return {
    reply: pause?.isPaused ? ifWas : ifWasNot,
    writes: (tables) => tables.pause.put(['pause'], { isPaused, at, since }),
  };
}
