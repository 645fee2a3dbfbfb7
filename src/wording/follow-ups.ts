import type { GiveUpReason } from '../machines/work-protocol.js';

export const FOLLOW_UPS = {
  gaveUp: (reason: GiveUpReason) =>
    reason === 'outcome_unknown'
      ? "A follow-up was due here, and I can't tell whether it was posted. If you don't see it above, please ask again."
      : "A follow-up was due here, and I couldn't make it. Please ask again.",
};
