import { defineConfig } from 'vitest/config';

// The first test that needs a release unpacks it, or waits for the worker that does.
const TIMEOUT = 600_000;

export default defineConfig({
  test: {
    include: ['test/real-nova/**/*.test.ts'],
    testTimeout: TIMEOUT,
    hookTimeout: TIMEOUT,
    isolate: false,
    maxWorkers: 2,
  },
});
