/** Runs each round that the parent asks for, and answers with its turns a second. `turn` says whether it delivered. */
export function serveRounds(turn) {
  let round = 0;
  async function run({ threads, depth }) {
    round += 1;
    const began = performance.now();
    const lanes = Array.from({ length: threads }, async (_, lane) => {
      for (let step = 0; step < depth; step += 1) {
        if (!(await turn(`w${round}-${lane}`, `m${1000 + step}`))) throw new Error('A turn delivered nothing');
      }
    });
    await Promise.all(lanes);
    process.send((threads * depth * 1000) / (performance.now() - began));
  }
  process.on('message', (message) => void run(message));
  process.on('SIGTERM', () => process.exit());
  process.channel.ref();
  console.error('Ready');
}
