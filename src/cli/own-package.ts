// This file is loaded by any Node that has modules, so it uses nothing newer.
import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';

const ROOT = new URL('../../', import.meta.url);

/** What package.json says of this installation, and where its manual is. */
export function ownPackage(): { version: string; leastNode: string; docs: string } {
  const manifest: unknown = JSON.parse(readFileSync(new URL('package.json', ROOT), 'utf8'));
  const field = (from: unknown, name: string): unknown => Reflect.get(Object(from), name);
  return {
    version: String(field(manifest, 'version')),
    leastNode: String(field(field(manifest, 'engines'), 'node')).replace('>=', ''),
    docs: fileURLToPath(new URL('docs', ROOT)),
  };
}

/** npm only warns of `engines`, and the first sign would be an error from deep in a dependency. */
export function nodeProblem(running: string): string | undefined {
  const { leastNode } = ownPackage();
  const rank = (version: string) => {
    const [major = 0, minor = 0] = version.split('.').map(Number);
    return major * 1000 + minor;
  };
  // Node 21 ended before it had all that 20.19 has.
  if (rank(running) >= rank(leastNode) && !running.startsWith('21.')) return undefined;
  return `This is Node ${running}. Threadwork needs Node 20 (${leastNode} or later), 22 or newer: see nodejs.org.`;
}
