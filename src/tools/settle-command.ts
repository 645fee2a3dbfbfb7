// `settle ID sent`, `again` or `drop`: the owner's word on a delivery that no read could settle.
import { recordVerdict, unsettled } from '../actors/alerts/doubts.js';
import { routeOf } from '../actors/personal/conversation.js';
import { VERDICTS, type Settled } from '../persistence/effect-records.js';
import type { Doubt } from '../persistence/operations-records.js';
import type { ReadTables, Writes } from '../persistence/store.js';
import { SETTLE } from '../wording/operations.js';
import type { CommandContext, CommandResult, Given } from './commands.js';

type Taken = { reply: string; writes: Writes };

/** Only with an ID, or bare: "settle the invoice" is the model's. */
const SETTLING = /^settle(?:[\s`*_<]+(d[\da-f]{8})(?![\da-z])(.*))?$/s;

/** `words` is a whole message, as `phraseIn` gives it. */
export function settleCommand(words: string): Given | undefined {
  const [said, id, rest = ''] = SETTLING.exec(words) ?? [];
  if (!said) return undefined;
  const word = rest.replace(/^[\s`*_>,:-]+(?:as\s[\s`*_]*)?/, '');
  const verdict = VERDICTS.find((one) => one === word);
  return {
    isAboutWork: false,
    isForOwner: true,
    partners: (store) => namedIn(store, id).map(({ work }) => work),
    run(context) {
      if (!context.isOwner || !context.direct) return id ? { reply: SETTLE.ownerOnly } : undefined;
      if (!id) return { reply: SETTLE.list(unsettled(context.store, context.now)) };
      return verdict ? settle(context, id, verdict) : { reply: SETTLE.usage(id) };
    },
  };
}

function namedIn({ doubts }: ReadTables, id: string | undefined) {
  return doubts.listIntact([]).filter((doubt) => doubt.id === id);
}

function settle({ store, author, now }: CommandContext, id: string, as: Settled['as']): CommandResult {
  const [doubt, ...others] = namedIn(store, id);
  const [effect] = doubt ? store.effects.listIntact([doubt.work, doubt.input, doubt.key]) : [];
  if (!doubt || !effect || others.length > 0) return { reply: SETTLE.noSuch(id) };
  if (doubt.verdict) return { reply: SETTLE.already(id, doubt.verdict.as) };
  const isOwn = routeOf(effect.destination) !== undefined;
  // Whoever asked has been told to ask again, and may have.
  if (doubt.stage === 'ended' && as === 'again') return { reply: isOwn ? SETTLE.tooLateOnOwn(id) : SETTLE.tooLate(id) };
  const claims = effect.write ? store.claims.listIntact([effect.write.target, effect.key]) : [];
  if (as !== 'sent' && claims.some(({ accepted }) => accepted)) return { reply: SETTLE.accepted(id) };
  const taken: Taken = {
    reply: doubt.stage === 'ended' ? SETTLE.recorded(id, as) : SETTLE.taken[as](id),
    writes: (tables) => recordVerdict(tables, doubt, { as, by: author, at: now }),
  };
  return isOwn ? onOwnChannel(doubt, as, taken) : taken;
}

/** There the outbox goes by reports of delivery, and the owner's word is the best that there is. */
function onOwnChannel({ id, key }: Doubt, as: Settled['as'], { reply, writes }: Taken): Taken {
  return {
    reply: as === 'drop' ? SETTLE.leftInOutbox(id) : reply,
    writes(tables) {
      const [send] = as === 'sent' ? tables.sends.listIntact([key]) : [];
      if (send) tables.sends.put([key], { ...send, status: 'delivered' });
      writes(tables);
    },
  };
}
