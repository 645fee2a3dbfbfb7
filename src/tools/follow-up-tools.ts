import { z } from 'zod';
import { Gate } from '../access/gate.js';
import { PUBLIC } from '../access/labels.js';
import { claimsSuccess, wasAskedFor } from '../actors/actions/consent.js';
import { renderedPost } from '../actors/actions/rendering.js';
import { causeOf } from '../actors/effects.js';
import type { FeatureParts } from '../actors/feature.js';
import { closeFollowUp, putFollowUp } from '../actors/follow-ups/rows.js';
import { confirmation, prepare, type Wish } from '../actors/follow-ups/setting.js';
import { followUpsIn, isOpen } from '../actors/follow-ups/standing.js';
import { askedBy } from '../actors/inputs.js';
import { wantsTurn, type SpokenInput } from '../persistence/records.js';
import { FOLLOW_UP_RESULTS, FOLLOW_UP_TOOLS } from '../wording/follow-up-prompts.js';
import { describe, FOLLOW_UPS, shortIdOf } from '../wording/follow-ups.js';
import { TOOL_RESULTS } from '../wording/prompts.js';
import { TASK_RESULTS } from '../wording/task-prompts.js';
import { accountsFor } from './assignees.js';
import type { Sequel, Settled } from './preparation.js';
import { readBoard } from './task-board.js';
import { defineTool, type Tool, type ToolContext, type ToolResult } from './tool.js';

const MAX_PER_MESSAGE = 3;
const SUBJECT = 'follow-up';

const Fields = z.object({
  when: z.string().max(80).nullish().describe(FOLLOW_UP_TOOLS.when),
  when_source_changes: z.string().max(500).nullish().describe(FOLLOW_UP_TOOLS.source),
  when_task_is_done: z.boolean().nullish(),
  task_id: z.string().max(100).nullish().describe(FOLLOW_UP_TOOLS.task),
  chase: z.array(z.string().max(100)).max(10).nullish().describe(FOLLOW_UP_TOOLS.chase),
});

/** A model only prepares these. They happen if a choice that sees nothing but the author's own words agrees. */
export function followUpTools(parts: FeatureParts): Tool[] {
  const define = <Input>(
    name: string,
    description: string,
    input: z.ZodType<Input>,
    run: (
      parts: FeatureParts,
      input: Input,
      request: SpokenInput,
      context: ToolContext,
    ) => Promise<ToolResult> | ToolResult,
  ): Tool => {
    const tool = defineTool({
      name,
      description,
      input,
      run(given, context) {
        const own = parts.store.inputs.get([context.asked.work, context.asked.input]);
        if (context.notes.changes.bar === 'not_asked' || !own || !wantsTurn(own)) return FOLLOW_UP_RESULTS.notNow;
        const request = askedBy(parts.store, context.asked.work, own).find(({ author }) => author === own.author);
        return run(parts, given, request ?? own, context);
      },
    });
    return {
      spec: tool.spec,
      prepares: true,
      async run(given, context) {
        const result = await tool.run(given, context);
        // The draft that follows a failure may still promise it.
        if (result.failed) context.notes.changes.failOn(SUBJECT);
        else context.notes.changes.mend(SUBJECT);
        return result;
      },
    };
  };
  return [
    define('follow_up', FOLLOW_UP_TOOLS.set, Fields, set),
    define('cancel_follow_up', FOLLOW_UP_TOOLS.cancel, z.object({ id: z.string().max(20) }), cancel),
  ];
}

async function set(parts: FeatureParts, fields: z.infer<typeof Fields>, request: SpokenInput, context: ToolContext) {
  const { sequels } = context.notes.changes;
  // Its turn is being run again.
  if (followUpsIn(parts.store, request.destination).some((one) => one.request === request.id))
    return FOLLOW_UP_RESULTS.setAlready;
  if ([...sequels.keys()].filter((key) => key.startsWith(SUBJECT)).length >= MAX_PER_MESSAGE)
    return TOOL_RESULTS.barred('too_many');
  const [wish, asker] = [await wishOf(parts, fields, context), await parts.channel.profile(request.author)];
  if ('problem' in wish) return TASK_RESULTS.notPrepared(wish.problem);
  if (!asker.ok) return TASK_RESULTS.notPrepared(FOLLOW_UP_RESULTS.noTimeZone);
  const prepared = await prepare(parts, wish, {
    request,
    timeZone: asker.value.timeZone,
    clearance: context.gate.clearance,
  });
  if ('problem' in prepared) return TASK_RESULTS.notPrepared(prepared.problem);
  const { followUp, about } = prepared;
  const done = (input: SpokenInput): Settled => ({
    effects: confirmation(parts, input, prepared),
    writes: (tables) => putFollowUp(tables, followUp),
  });
  sequels.set(
    `${SUBJECT} ${followUp.id}`,
    ifAskedFor(parts, FOLLOW_UP_TOOLS.asks(describe(about)), followUp.id, FOLLOW_UPS.notSet, done),
  );
  return FOLLOW_UP_RESULTS.prepared;
}

async function wishOf(
  parts: FeatureParts,
  fields: z.infer<typeof Fields>,
  context: ToolContext,
): Promise<Wish | { problem: string }> {
  const { when, when_source_changes: source, when_task_is_done: isOnCompletion, task_id: id, chase: names } = fields;
  const given: Wish['waitsFor'][] = [
    ...(when?.trim() ? [{ when }] : []),
    ...(source?.trim() ? [{ source: source.trim() }] : []),
    ...(isOnCompletion ? (['completion'] as const) : []),
  ];
  const [waitsFor, second] = given;
  if (!waitsFor || second) return { problem: FOLLOW_UP_RESULTS.oneTrigger };
  // None of it is shown to the model, so the session's gate need not carry it.
  const board = id?.trim() ? await readBoard(parts, new Gate(context.gate.clearance), context.signal) : undefined;
  const task = board?.tasks.find((one) => one.id === id?.trim());
  if (board && !task) return { problem: board.problems[0] ?? FOLLOW_UP_RESULTS.noTask };
  const chase = names?.length ? await accountsFor(parts, names, board?.tasks ?? [], context) : [];
  return 'problem' in chase ? chase : { waitsFor, task, chase: [...new Set(chase)] };
}

function cancel(parts: FeatureParts, given: { id: string }, request: SpokenInput, { notes }: ToolContext): ToolResult {
  const { store, clock } = parts;
  const followUp = followUpsIn(store, { conversation: request.destination.conversation }).find(
    (one) =>
      shortIdOf(one.id) === given.id.trim().toLowerCase() && one.requester === request.author && isOpen(store, one),
  );
  if (!followUp) return FOLLOW_UP_RESULTS.noFollowUp;
  const { id } = followUp;
  const done = (input: SpokenInput): Settled => ({
    effects: told(parts, input, `cancelled-${shortIdOf(id)}`, FOLLOW_UPS.cancelled([id])),
    writes: (tables) => closeFollowUp(tables, id, 'cancelled', clock.now()),
  });
  const asks = FOLLOW_UP_TOOLS.asksToCancel(describe({ ...followUp, hidesSource: true, chased: [] }));
  notes.changes.sequels.set(`cancel ${id}`, ifAskedFor(parts, asks, id, FOLLOW_UPS.notCancelled(id), done));
  return FOLLOW_UP_RESULTS.prepared;
}

function ifAskedFor(
  parts: FeatureParts,
  change: string,
  id: string,
  otherwise: string,
  done: (input: SpokenInput) => Settled,
): Sequel {
  return {
    isReported: true,
    async settle({ job: { work }, input, scope }, draft, signal) {
      if (await wasAskedFor(parts, { work, input, scope }, [change], signal)) return done(input);
      // A turn that is run again must not reuse a key that has been posted.
      const name = `unasked-${shortIdOf(id)}-${parts.store.receipts.keys([work, input.id]).length}`;
      const withholdsDraft = draft !== undefined && (await claimsSuccess(parts.provider, draft, signal));
      return { effects: told(parts, input, name, otherwise), withholdsDraft };
    },
  };
}

function told({ channel }: FeatureParts, input: SpokenInput, name: string, markdown: string) {
  return renderedPost(
    channel,
    causeOf(input),
    name,
    { labels: [PUBLIC], evidence: [] },
    { markdown, fallback: markdown },
  );
}
