/** A step that ends sooner shows nothing. */
const TICK_MS = 1000;
const CLEAR_LINE = '\x1b[K';

type Terminal = Pick<NodeJS.WriteStream, 'isTTY' | 'write'>;

/**
 * Shows a long step and its seconds, on a terminal only. Unlike a prompt library's spinner it leaves standard input
 * and Ctrl-C alone, and the cursor stays at the start of the line, so that a warning simply overwrites it.
 */
export async function waitingFor<T>(
  step: string | (() => string),
  work: Promise<T>,
  terminal: Terminal = process.stderr,
): Promise<T> {
  if (!terminal.isTTY || process.env.TERM === 'dumb') return work;
  const began = Date.now();
  let isShown = false;
  const show = () => {
    const seconds = Math.round((Date.now() - began) / 1000);
    terminal.write(`${typeof step === 'string' ? step : step()}… ${seconds} s${CLEAR_LINE}\r`);
    isShown = true;
  };
  const timer = setInterval(show, TICK_MS).unref();
  // A step that reports on itself runs in this process, and may keep the timer from firing.
  if (typeof step !== 'string') show();
  try {
    return await work;
  } finally {
    clearInterval(timer);
    if (isShown) terminal.write(CLEAR_LINE);
  }
}
