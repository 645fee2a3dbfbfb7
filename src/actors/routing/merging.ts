// Moving a thread from one Work to another. Both snapshots, the rows and the link change in one commit.
import { pendingInputs } from '../../machines/work-protocol.js';
import { wantsTurn, type Input, type SpokenInput } from '../../persistence/input-records.js';
import { changeLink, isSameThread } from '../../persistence/links.js';
import type { Link, Thread } from '../../persistence/records.js';
import type { ReadTables, Tables, Writes } from '../../persistence/store.js';
import { digest } from '../../text.js';
import { erase, standingOf } from '../intake/revisions.js';
import type { Job, Joint } from '../job.js';
import { unchosen } from './receipts.js';

const AGAIN = { type: 'retry_later', waitMs: 0, counted: false } as const;

/** A Work that has had no turn hands all that it has to another. `first` is written while the rows are still its own. */
export function merge(store: ReadTables, { work }: Job, into: string, joined: Link['joined'], first: Writes): Joint {
  return {
    partners: [into],
    decide() {
      // It has been merged itself, or removed, just now. The next claim routes to where it went.
      if ((store.works.get([into])?.value ?? 'merged') === 'merged') return { result: AGAIN };
      const pending = pendingInputs(store.works.require([work]).context);
      return {
        result: { type: 'merged', into },
        others: { [into]: pending.map((input) => ({ type: 'input', input })) },
        writes(tables) {
          first(tables);
          for (const input of tables.inputs.list([work])) moveInput(tables, work, into, input, pending);
          for (const receipt of tables.choices.list([work])) moveChoice(tables, work, into, receipt.input);
          for (const thread of tables.threads.list([work]))
            changeLink(tables, thread, { work: into, listed: true, joined });
        },
      };
    },
  };
}

/**
 * Joined threads get a Work of their own, in which `command` has a turn. To the Work that they leave, their messages are
 * as good as deleted: every session that saw them is retired, and what was built on them is erased.
 */
export function separate(
  store: ReadTables,
  { work }: Job,
  command: SpokenInput,
  threads: readonly Thread[],
  now: () => number,
): Joint {
  const { id } = command;
  const into = separatedWork(id);
  return {
    partners: [into],
    decide() {
      const standing = standingOf(store, work, now());
      const isOwn = (input: Input) =>
        input.kind !== 'deleted' && threads.some((thread) => isSameThread(input.destination, thread));
      // A proposal and a correction rest on rows that stay behind.
      const moving = store.inputs
        .list([work])
        .filter((input) => isOwn(input) && input.kind !== 'review' && input.kind !== 'correction');
      const waiting = moving.filter((input) => standing.queue.includes(input.id)).map((input) => input.id);
      const pending = [id, ...waiting];
      return {
        result: { type: 'silent' },
        events: waiting.length > 0 ? [{ type: 'withdrawn', inputs: waiting }] : [],
        others: { [into]: pending.map((input) => ({ type: 'input', input })) },
        writes(tables) {
          tables.choices.put([into, id], {
            ...unchosen(),
            by: 'separate',
            choice: 'new',
            input: id,
            from: into,
            at: standing.now,
          });
          for (const input of moving) {
            moveInput(tables, work, into, input.id === id ? command : input, pending);
            moveChoice(tables, work, into, input.id);
            erase(standing, input, { id: input.id, kind: 'deleted', moved: true }).writes?.(tables);
          }
          // A late event must not bring back what was deleted before the move.
          for (const input of tables.inputs.list([work]))
            if (input.kind === 'deleted' && !tables.inputs.has([into, input.id]))
              tables.inputs.put([into, input.id], input);
          for (const thread of threads) changeLink(tables, thread, { work: into, joined: undefined });
        },
      };
    },
  };
}

/** The Work that a `separate` command starts. */
export function separatedWork(command: string): string {
  return `w${digest(`${command} separate`)}`;
}

function moveInput(tables: Tables, from: string, into: string, input: Input, pending: readonly string[]): void {
  const { id } = input;
  tables.inputs.remove([from, id]);
  tables.inputs.put([into, id], input);
  if (!wantsTurn(input) || pending.includes(id)) return;
  // Its own receipts stay behind. This one keeps an edit from having it answered a second time.
  const key = `${id}#moved`;
  tables.receipts.put([into, id, key], {
    key,
    input: id,
    at: input.at,
    outcome: 'dropped',
    reason: 'answered_in_other_work',
  });
}

function moveChoice({ choices }: Tables, from: string, into: string, input: string): void {
  const receipt = choices.get([from, input]);
  if (!receipt) return;
  choices.remove([from, input]);
  choices.put([into, input], receipt);
}
