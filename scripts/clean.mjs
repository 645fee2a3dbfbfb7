// tsc leaves the output of a file that has since been renamed or removed, and a package must not carry it.
import { rmSync } from 'node:fs';

rmSync(new URL('../dist', import.meta.url), { recursive: true, force: true });
