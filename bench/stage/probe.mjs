// Loaded into a measured process, whose heap it reports when asked. It does not keep that process alive.
import { setTimeout } from 'node:timers/promises';

async function report() {
  // The second collection takes what the first one's finalizers let go.
  gc();
  await setTimeout(200);
  gc();
  process.send(process.memoryUsage().heapUsed);
}

process.on('message', (message) => message === 'heap' && void report());
process.channel.unref();
