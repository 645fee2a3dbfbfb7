import { z } from 'zod';
import { Gate } from '../access/gate.js';
import type { FeatureParts } from '../actors/feature.js';
import { Intentions } from '../actors/follow-ups/intentions.js';
import { prepare, type Wish } from '../actors/follow-ups/setting.js';
import { followUpsIn, isOpen } from '../actors/follow-ups/standing.js';
import { askedBy } from '../actors/turn/inputs.js';
import { wantsTurn, type SpokenInput } from '../persistence/input-records.js';
import { FOLLOW_UP_RESULTS, FOLLOW_UP_TOOLS } from '../wording/follow-up-prompts.js';
import { FOLLOW_UPS, shortIdOf } from '../wording/follow-ups.js';
import { TOOL_RESULTS } from '../wording/prompts.js';
import { TASK_RESULTS } from '../wording/task-prompts.js';
import { accountsFor } from './assignees.js';
import { readBoard } from './task-board.js';
import { defineTool, type Tool, type ToolContext, type ToolResult } from './tool.js';

const MAX_PER_MESSAGE = 3;
const [SET, CANCEL] = ['follow_up', 'cancel_follow_up'];

const Fields = z.object({
  when: z.string().max(80).nullish().describe(FOLLOW_UP_TOOLS.when),
  when_source_changes: z.string().max(500).nullish().describe(FOLLOW_UP_TOOLS.source),
  when_task_is_done: z.boolean().nullish(),
  task_id: z.string().max(100).nullish().describe(FOLLOW_UP_TOOLS.task),
  chase: z.array(z.string().max(100)).max(10).nullish().describe(FOLLOW_UP_TOOLS.chase),
});

/** One call, in a message's own turn. */
interface Call {
  request: SpokenInput;
  intentions: Intentions;
  context: ToolContext;
}

/** A model only prepares what they do. */
export function followUpTools(parts: FeatureParts): Tool[] {
  return [
    preparing(parts, SET, FOLLOW_UP_TOOLS.set, Fields, set),
    preparing(parts, CANCEL, FOLLOW_UP_TOOLS.cancel, z.object({ id: z.string().max(20) }), cancel),
  ];
}

function preparing<Input>(
  parts: FeatureParts,
  name: string,
  description: string,
  input: z.ZodType<Input>,
  run: (parts: FeatureParts, input: Input, call: Call) => Promise<ToolResult> | ToolResult,
): Tool {
  const withRun = (call?: Call) =>
    defineTool({
      name,
      description,
      input,
      run: (given) => (call ? run(parts, given, call) : FOLLOW_UP_RESULTS.notNow),
    });
  return {
    spec: withRun().spec,
    prepares: true,
    async run(given, context) {
      const call = callIn(parts, context);
      const result = await withRun(call).run(given, context);
      if (call && name === SET) call.intentions.isIncomplete = result.failed;
      // The draft that follows a failure may still promise it.
      if (result.failed) context.notes.changes.failOn(name);
      else context.notes.changes.mend(name);
      return result;
    },
  };
}

function callIn(parts: FeatureParts, context: ToolContext): Call | undefined {
  const { asked, notes } = context;
  const own = parts.store.inputs.get([asked.work, asked.input]);
  if (!own || !wantsTurn(own)) return undefined;
  if (notes.changes.bar === 'not_asked') {
    // It is a worker, whose result is posted with no check on what it promises.
    notes.gaps.push(FOLLOW_UPS.notInJob);
    return undefined;
  }
  const earlier = notes.changes.sequels.get(SET);
  const intentions = earlier instanceof Intentions ? earlier : new Intentions(parts);
  notes.changes.sequels.set(SET, intentions);
  const request = askedBy(parts.store, asked.work, own).find(({ author }) => author === own.author) ?? own;
  return { request, intentions, context };
}

async function set(parts: FeatureParts, fields: z.infer<typeof Fields>, { request, intentions, context }: Call) {
  const { toSet, toCancel } = intentions;
  // Its turn is being run again.
  if (followUpsIn(parts.store, request.destination).some((one) => one.request === request.id))
    return FOLLOW_UP_RESULTS.setAlready;
  if (toSet.size >= MAX_PER_MESSAGE) return TOOL_RESULTS.barred('too_many');
  const [wish, asker] = [await wishOf(parts, fields, context), await parts.channel.profile(request.author)];
  if ('problem' in wish) return TASK_RESULTS.notPrepared(wish.problem);
  if (!asker.ok) return TASK_RESULTS.notPrepared(FOLLOW_UP_RESULTS.noTimeZone);
  const { clearance } = context.gate;
  const adding =
    toSet.size - [...toCancel.values()].filter(({ thread }) => thread.thread === request.destination.thread).length;
  const prepared = await prepare(parts, wish, { request, timeZone: asker.value.timeZone, clearance, adding });
  if ('problem' in prepared) return TASK_RESULTS.notPrepared(prepared.problem);
  toSet.set(prepared.followUp.id, prepared);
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

function cancel({ store }: FeatureParts, { id }: { id: string }, { request, intentions }: Call): ToolResult {
  const followUp = followUpsIn(store, { conversation: request.destination.conversation }).find(
    (one) => shortIdOf(one.id) === id.trim().toLowerCase() && one.requester === request.author,
  );
  if (followUp?.closed?.as === 'cancelled') return FOLLOW_UP_RESULTS.cancelledAlready;
  if (!followUp || !isOpen(store, followUp)) return FOLLOW_UP_RESULTS.noFollowUp;
  intentions.toCancel.set(followUp.id, followUp);
  return FOLLOW_UP_RESULTS.prepared;
}
