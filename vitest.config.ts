import { configDefaults, defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['test/**/*.test.ts'],
    exclude: [...configDefaults.exclude, 'test/real-nova/**', 'test/**/*.slow.test.ts'],
    testTimeout: 120_000,
    isolate: false,
    maxWorkers: '100%',
  },
});
