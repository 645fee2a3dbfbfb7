import { systemClock } from '../clock.js';
import { openConfig } from '../config/config.js';
import { environmentFor } from '../config/env-file.js';
import { honchoKey } from '../config/environment.js';
import { codeOf, ThreadworkError } from '../errors.js';
import { createLog } from '../log.js';
import { checkLedger, type Finding } from '../memory/check-ledger.js';
import { removeProof, saveProof } from '../memory/proof.js';

export async function check(options: { config: string }): Promise<void> {
  const { memory, dataDir } = openConfig(options.config, createLog())();
  const { honcho } = memory;
  const apiKey = honcho && honchoKey(environmentFor(options.config));
  let hasPassed = true;
  const report = async (title: string, findings: AsyncIterable<Finding>) => {
    console.log(title);
    for await (const { what, holds } of findings) {
      console.log(`  ${holds ? 'ok    ' : 'FAILED'} ${what}`);
      // At once, since the rest of the check may never end.
      if (!holds) writing(dataDir, () => removeProof(dataDir));
      hasPassed &&= holds;
    }
  };

  await report('The local ledger', checkLedger());
  if (honcho && apiKey) {
    const { checkHoncho } = await import('../memory/check-honcho.js');
    const onLeft = (workspace: string) => console.log(`  If it was made, delete the workspace ${workspace} by hand.`);
    await report(`Honcho at ${honcho.url}`, checkHoncho(honcho, apiKey, systemClock, onLeft));
    const on = (['derive', 'dream', 'summaries', 'peer_cards'] as const).filter((feature) => honcho[feature]);
    if (on.length > 0) console.log(`  Configured on, and so not shown to be idle: ${on.join(', ')}`);
  }
  if (!hasPassed)
    throw new ThreadworkError(
      'bad_config',
      `The check failed. ${honcho ? 'Writes to memory are refused' : 'Leave memory off'} until it passes.`,
    );
  if (honcho) writing(dataDir, () => saveProof(honcho, dataDir, systemClock.now()));
  console.log(honcho ? 'Passed. memory.write may be on, with this address and these settings.' : 'Passed.');
}

function writing(dataDir: string, write: () => void): void {
  try {
    write();
  } catch (error) {
    throw new ThreadworkError('store_unwritable', `The result cannot be recorded in ${dataDir} (${codeOf(error)}).`);
  }
}
