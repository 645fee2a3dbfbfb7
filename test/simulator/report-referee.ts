import type { Workspace } from '../../src/sandbox/workspace.js';
import type { Ledger } from './ledger.js';
import { markOf } from './marks.js';
import type { Call } from './network.js';
import type { People, Said } from './people.js';
import { IN_DOUBT } from './signs.js';
import type { Verdict } from './verdict.js';
import { BOOK } from './venue.js';
import { isTick, type Change, type Wishes } from './wishes.js';

/** What a report says when it has had to leave out what it is about. */
const WITHOUT_DETAILS = /(\d+) of the \d+ change/;
const OUTCOMES = {
  'writes stopped by a change': /changed just before/,
  'read-backs that differ': /doesn't read back/,
  'writes of unknown outcome': /can't tell whether/,
  'texts kept from a wider List': /not everyone who can read the List/,
};

/** Holds what a thread is told against what was written. */
export class ReportReferee {
  constructor(
    private readonly verdict: Verdict,
    private readonly workspace: Workspace,
    private readonly people: People,
    private readonly ledger: Ledger,
    private readonly wishes: Wishes,
  ) {}

  leaving({ method, args: { channel = '', thread_ts, text = '' } }: Call) {
    if (method !== 'chat.postMessage') return;
    const { verdict, wishes } = this;
    for (const [, number] of text.matchAll(/DID(\d+)/g)) {
      const isTrue = this.ledger.hasLanded(wishes.changes[Number(number)]!);
      verdict.require(isTrue, `a draft says that change ${number} was made, and it was not`);
      verdict.count('drafts that say done');
    }
    const own = wishes.changes.filter(({ said }) => said.conversation === channel && said.thread === thread_ts);
    const told = [...this.workspace.posts(channel, thread_ts).map((post) => post.text), text].join('\n');
    for (const [claim] of text.matchAll(/\b(?:Updated|Added|Ran) \*\w+/g)) {
      const made = own.filter((change) => claimOf(change) === claim && this.#isMade(change));
      verdict.require(told.split(claim).length - 1 <= made.length, `a report says "${claim}" of no write that landed`);
    }
    const confirmed = Number(WITHOUT_DETAILS.exec(text)?.[1] ?? 0);
    const possible = own.filter((change) => isTick(change) || this.#isMade(change));
    verdict.require(confirmed <= possible.length, 'a report counts a write that did not land');
  }

  /** Whatever was approved or sent, its thread hears how that ended. */
  atEnd() {
    const { verdict, ledger } = this;
    for (const change of this.wishes.changes) {
      const writes = ledger.writesOf(change);
      const card = ledger.cards.find(
        (one) => one.changes.includes(change) && one.closing?.text.includes('Approved by'),
      );
      const since = writes.at(-1)?.call.at ?? card?.closing?.at;
      if (since === undefined || !this.people.hasThread(change.said)) continue;
      const subject = subjectOf(change);
      // An erased title leaves a report with no subject.
      const isReport = (text) => text.includes(subject) || WITHOUT_DETAILS.test(text) || text.includes('Untitled');
      const reports = this.#postsAfter(change.said, since).filter(isReport);
      const isInDoubt = reports.length === 0 && this.#isInDoubt(change.said, since, card !== undefined);
      if (isInDoubt) verdict.count('outcomes lost by a restore');
      verdict.require(reports.length > 0 || isInDoubt, `2: nobody was told what came of change ${change.number}`);
      const isReconciled = writes.some(({ call, landedAt }) => landedAt && !call.isAnswered);
      if (change.type !== 'call' && isReconciled && reports.some((text) => text.includes(claimOf(change))))
        verdict.count('reconciled writes');
    }
    const posts = [...this.workspace.conversations.keys()].flatMap((id) => this.workspace.posts(id));
    for (const [path, sign] of Object.entries(OUTCOMES))
      verdict.count(path, posts.filter(({ text }) => sign.test(text)).length);
  }

  /**
   * Relaxed, as docs/backups.md says: a write of the lost stretch leaves no mark, so it may get no report. If it was
   * approved, the thread must be told to check. If it was direct, its message is answered afresh like any other.
   */
  #isInDoubt(said: Said, since: number, isApproved: boolean) {
    const { restore } = this.verdict;
    if (!restore || since > restore.at) return false;
    if (!isApproved) return since >= restore.backupAt;
    return said.deleted || this.#postsAfter(said, restore.at).some((text) => text.includes(IN_DOUBT));
  }

  /** A tick that was lost, and that someone then made by hand, reads back as done. */
  #isMade(change: Change) {
    const { ledger } = this;
    const isTicked = ledger.reads.some(({ item, values }) => item === change.item?.id && values.todo_completed);
    return ledger.hasLanded(change) || (isTick(change) && isTicked && ledger.writesOf(change).length > 0);
  }

  #postsAfter({ conversation, thread }: Said, since: number) {
    const posts = this.workspace.posts(conversation, thread);
    return posts.filter(({ ts }) => Number(ts) * 1000 >= since).map(({ text }) => text);
  }
}

function subjectOf({ type, item, number }: Change) {
  return `*${item?.title.split(' ')[0] ?? (type === 'call' ? BOOK : markOf(number))}`;
}

function claimOf(change: Change) {
  return `${{ update: 'Updated', create: 'Added', call: 'Ran' }[change.type]} ${subjectOf(change)}`;
}
