// The routing evaluation: which logs are read, and which figures are given for them.
import { openConfig } from '../src/config/config.js';
import { createLog } from '../src/log.js';
import { providerFor } from '../src/providers/provider-for.js';
import { outcomesOf, reportAccuracy } from './accuracy.js';
import { isBehind, isCrowded, reportCandidates } from './candidates.js';
import { fail } from './data.js';
import { casesIn, logsIn } from './irc.js';

/** The ranking's weights were chosen on this log alone. */
const TUNED_ON = 'stripe.0';

export async function reportRouting({ irc, config, limit }: { irc: string; config?: string; limit: number }) {
  const logs = logsIn(irc);
  const heldOut = logs.filter((log) => log !== TUNED_ON);
  if (heldOut.length === 0) {
    fail(
      `No held-out logs in ${irc}. Get the stripe files of data/new-domains from github.com/jkkummerfeld/irc-disentanglement, then: npm run eval -- --irc FOLDER`,
    );
  }
  const cases = heldOut.flatMap((log) => casesIn(irc, log));
  const unnamed = heldOut.flatMap((log) => casesIn(irc, log, { withoutNames: true }));
  reportCandidates(`Routing, held out (${heldOut.join(', ')})`, cases);
  reportCandidates('Held out, more conversations than candidates', cases.filter(isCrowded));
  reportCandidates('Held out, not the most recent', cases.filter(isBehind(1)));
  reportCandidates('Held out, not among the 3 most recent', cases.filter(isBehind(3)));
  reportCandidates('Held out, names removed', unnamed);
  reportCandidates('Held out, names removed, not the most recent', unnamed.filter(isBehind(1)));
  if (logs.includes(TUNED_ON)) {
    const tuning = casesIn(irc, TUNED_ON);
    reportCandidates(`Tuned on (${TUNED_ON})`, tuning);
    reportCandidates('Tuned on, not among the 3 most recent', tuning.filter(isBehind(3)));
  }

  if (!config) return console.log('Routing accuracy was not measured: name a provider with --config FILE.');
  const { model } = openConfig(config, createLog('error'))();
  const provider = await providerFor(model, process.env);
  const choose = provider.choose?.bind(provider);
  if (!choose) return console.log(`Routing accuracy was not measured: ${provider.id} makes no choices.`);
  const name = model.choices ? `${model.choices.provider}/${model.choices.id}` : provider.id;
  const outcomes = await outcomesOf(choose, cases, limit);
  if (outcomes.every((outcome) => outcome === 'no answer')) {
    fail(`Routing accuracy was not measured: ${name} gave no answer. Check its key, address and model ID.`);
  }
  reportAccuracy(`Routing accuracy of ${name}, held out`, outcomes);
}
