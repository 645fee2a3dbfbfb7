// Services that are optional. Neither is contacted: an MCP server is any program at all, and Honcho has its own check.
import { envFileOf } from '../config/env-file.js';
import { unsetVariables } from '../mcp/variables.js';
import { mcpWarnings } from '../mcp/warnings.js';
import { checkMemoryAccess } from '../memory/open.js';
import { switchesOf } from '../memory/proof.js';
import { EXTRAS as SAY, SETTINGS } from '../wording/doctor.js';
import { MCP_WARNINGS } from '../wording/mcp.js';
import { failed, ok, orFail, type Check } from './check.js';

export const mcp: Check = {
  id: 'mcp',
  title: 'MCP servers',
  *run({ need, configFile }) {
    const config = need('config');
    for (const [name, server] of Object.entries(config.mcp)) {
      const env = need('env');
      const unset = new Map(unsetVariables(server.reach, env).map((one) => [MCP_WARNINGS.unset(name, one), one]));
      const problems = mcpWarnings({ [name]: server }, config.policy, env);
      if (problems.length === 0) yield ok(SAY.mcpReady(name));
      for (const problem of problems) {
        const variable = unset.get(problem);
        yield failed(variable ? SAY.mcpUnset(problem, variable, envFileOf(configFile)) : SAY.mcpNeverOffered(problem));
      }
    }
  },
};

export const honcho: Check = {
  id: 'honcho',
  title: 'Honcho',
  async *run({ need, configFile }) {
    const config = need('config');
    if (!config.memory.honcho || !(config.memory.read || config.memory.write)) return;
    await orFail(() => checkMemoryAccess(config.memory, need('env')), SETTINGS.inEnv(envFileOf(configFile)));
    const { write } = switchesOf(config.memory, config.dataDir);
    yield write === 'unchecked' ? failed(SAY.honchoUnproven) : ok(SAY.honchoReady(write === 'on'));
  },
};
