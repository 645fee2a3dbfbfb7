import { createHash, randomBytes, timingSafeEqual } from 'node:crypto';
import type { MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';

export const LOOPBACK = '127.0.0.1';

export function newSecret(): string {
  return randomBytes(24).toString('base64url');
}

export function isSecret(given: string, secret: string): boolean {
  const hash = (text: string) => createHash('sha256').update(text).digest();
  return timingSafeEqual(hash(given), hash(secret));
}

/** Any web page can point a name of its own at this machine, or send a request here. Neither gets an answer. */
export function onlyOwnPage(port: () => number): MiddlewareHandler {
  return async (c, next) => {
    const [host, origin] = [c.req.header('host')?.toLowerCase(), c.req.header('origin')];
    // A browser leaves out port 80, as URL does.
    if (![LOOPBACK, 'localhost'].some((name) => host === new URL(`http://${name}:${port()}`).host))
      return c.json({ error: `The console answers only as ${LOOPBACK}:${port()} or localhost:${port()}.` }, 403);
    if (origin !== undefined && origin !== `http://${host}`)
      return c.json({ error: 'The console answers only its own page.' }, 403);
    c.header('cache-control', 'no-store');
    return next();
  };
}

/** A header and not a cookie, since a cookie would also go to every other port of this machine. */
export function withToken(token: string): MiddlewareHandler {
  return async (c, next) =>
    isSecret(c.req.header('authorization') ?? '', `Bearer ${token}`)
      ? next()
      : c.json({ error: 'Open the link that was printed at start-up. Each start makes a new one.' }, 401);
}

export const lockedDown = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: ["'self'"],
    baseUri: ["'none'"],
    formAction: ["'none'"],
    frameAncestors: ["'none'"],
    objectSrc: ["'none'"],
  },
  // Stately's inspector is a window that this page opens, and talks to.
  crossOriginOpenerPolicy: 'same-origin-allow-popups',
  strictTransportSecurity: false,
});
