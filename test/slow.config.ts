import { defineConfig } from 'vitest/config';

// These start other programs many times over, wait on real timers, or search or prove many scenarios.
export default defineConfig({
  test: { include: ['test/**/*.slow.test.ts'], testTimeout: 120_000, isolate: false, maxWorkers: '100%' },
});
