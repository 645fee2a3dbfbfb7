import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/browser/*.browser.ts'],
    testTimeout: 120_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    fileParallelism: false,
  },
});
