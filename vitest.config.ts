import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    setupFiles: ['test/support/seed.ts'],
    // These only end a test that hangs. Scenarios start real processes, and may share two cores.
    testTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 20 } },
    maxWorkers: 3,
  },
});
