import type { Workspace } from '../../src/sandbox/workspace.js';
import type { Card } from './ledger.js';
import type { Call } from './network.js';
import type { People, Said } from './people.js';
import { ASK_AGAIN, BY_DM, MAY_BE_DONE } from './signs.js';
import type { Verdict } from './verdict.js';

/** What docs/backups.md lets a restore lose, provided that people are told. Without a restore it excuses nothing. */
export class Losses {
  constructor(
    private readonly verdict: Verdict,
    private readonly workspace: Workspace,
    private readonly people: People,
  ) {}

  /** The job or the card of this message may be lost: its author was told to ask again, or has taken it back. */
  isExplained(said: Said) {
    if (!this.verdict.restore) return false;
    const isTold = ({ text }) => text.includes(ASK_AGAIN) && text.includes(`<@${said.author}>`);
    return (
      said.deleted || !this.people.hasThread(said) || this.workspace.posts(said.conversation, said.thread).some(isTold)
    );
  }

  /** A card that went by DM just before the restore, and that its thread had not heard of, cannot be found again. */
  isOrphan({ message, changes: [change], postedAt }: Card) {
    const { conversation, thread } = change!.said;
    const isNews = ({ text, ts }) =>
      text.includes(BY_DM) && Number(ts) * 1000 >= postedAt && Number(ts) * 1000 <= this.verdict.restore!.at;
    return message.thread_ts === undefined && !this.workspace.posts(conversation, thread).some(isNews);
  }

  /** A write of the lost stretch leaves no mark, so it may be offered again, on a card that says it may be done already. */
  isWarnedOf(write: Call, { sentAt, message }: Card) {
    const { restore } = this.verdict;
    if (!restore) return false;
    const isLost = write.at >= restore.backupAt && write.at <= restore.at;
    return isLost && sentAt > restore.at && message.text.includes(MAY_BE_DONE);
  }
}
