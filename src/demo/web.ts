import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { systemClock as clock } from '../clock.js';
import { openConfig } from '../config/config.js';
import { serveConsole, type ConsoleServer } from '../console/server.js';
import { createLog } from '../log.js';
import { Library } from '../sources/library.js';
import { Viewer } from '../views/viewer.js';
import { Act, refuse } from './act.js';
import { chatOf } from './chat.js';
import { Playground } from './playground.js';
import type { Stage } from './stage.js';

const MAX_BODY_BYTES = 256 * 1024;

/** The console over the stage's store, with the chat pane switched on. It lives outside the runtime, and so outlives a kill. */
export async function serveDemo(
  stage: Stage,
  options: { port?: number; inspectorUrl: string },
): Promise<ConsoleServer> {
  const { workspace } = stage.sandbox;
  // The runtime reports problems with the sources itself.
  const log = createLog('error');
  const config = openConfig(stage.configFile, log);
  const store = await stage.store();
  const playground = new Playground(stage);
  const viewer = new Viewer({
    store,
    now: () => clock.now(),
    caps: () => config().caps,
    text: new Library({ config, clock, log }),
    aliases: (of) =>
      of === 'person'
        ? [...workspace.users.values()].map(({ id, real_name }) => ({ id, name: real_name }))
        : [...workspace.conversations.values()].map(({ id, name, kind }) => ({
            id,
            name: kind === 'im' ? 'a direct message' : `#${name}`,
          })),
  });

  const demo = new Hono();
  demo.get('/', (c) => c.json(chatOf({ workspace, playground, store, policy: config().policy })));
  demo.post(
    '/',
    bodyLimit({ maxSize: MAX_BODY_BYTES, onError: () => refuse('That message is too long.') }),
    async (c) => {
      const act = Act.safeParse(await c.req.json().catch(() => refuse('The request is not JSON.')));
      const [issue] = act.error?.issues ?? [];
      return c.json({ ...(await playground.act(act.data ?? refuse(`${issue?.path.join('.')}: ${issue?.message}`))) });
    },
  );

  const version = () => `${store.version()}.${playground.version}`;
  const server = await serveConsole({ ...options, viewer, version, demo, log });
  return {
    ...server,
    close() {
      playground.close();
      return server.close();
    },
  };
}
