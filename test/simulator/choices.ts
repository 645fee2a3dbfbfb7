import type { Choice } from '../../src/actors/provider.js';
import { retell } from './marks.js';
import type { Script, Think } from './model.js';
import type { Said } from './people.js';

/** An event takes 10 ms to arrive, so one that is sent this long before a choice ends meets the commit that follows it. */
const IN_FLIGHT_MS = { least: 7, most: 11 };
/** Far longer than the runtime waits. */
const SILENCE_MS = 60_000;

/** The router and the broker. They give every answer that there is, and fail in every way. */
export function sideChoices(script: Script, think: Think) {
  const { timeline, people, plans } = script;

  /** `choice`, if all goes well. */
  async function answer(
    choice: string,
    question: string,
    signal: AbortSignal,
    atLastMoment = () => {},
  ): Promise<Choice> {
    const mishap = timeline.chance(script.faultRate() / 2) && timeline.pick(['nonsense', 'error', 'silence']);
    if (mishap) script.count(`choices that end in ${mishap}`);
    await think(mishap === 'silence' ? SILENCE_MS : timeline.between(100, 1500), signal);
    if (mishap === 'error') throw new Error('The model is down');
    atLastMoment();
    await think(timeline.between(IN_FLIGHT_MS.least, IN_FLIGHT_MS.most), signal);
    return { choice: mishap ? 'w00000000' : choice, reason: retell(question) };
  }

  const askedIn = (question: string, opening: RegExp): Said[] =>
    people.sayersOf(question.slice(question.search(opening)));

  return {
    async route(question: string, options: readonly string[], signal: AbortSignal) {
      const said = askedIn(question, /<message /).at(-1)!;
      script.onChoice('router', question, said);
      if (!plans.isActive) return undefined;
      const works = options.filter((option) => /^w[\da-f]+$/.test(option));
      const choice = timeline.pick(timeline.chance(0.45) ? works : options.filter((option) => !works.includes(option)));
      script.count(`routes to ${works.includes(choice) ? 'a candidate' : choice}`);
      const chosen = await answer(choice, question, signal, () => works.includes(choice) && plans.interrupt(said));
      script.onRouted(said, chosen.choice);
      return chosen;
    },

    async broker(question: string, options: readonly string[], signal: AbortSignal) {
      const said = askedIn(question, /<last_message /).at(-1)!;
      script.onChoice('broker', question, said);
      if (!plans.isActive) return undefined;
      const meant = options.find((option) => option === plans.of(said).verdict) ?? 'pass';
      const verdict = timeline.chance(0.06) ? timeline.pick(options) : meant;
      script.count(`verdicts of ${verdict}`);
      return answer(verdict, question, signal);
    },
  };
}
