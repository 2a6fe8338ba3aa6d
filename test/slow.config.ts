import { defineConfig } from 'vitest/config';

// These start other programs many times over: vitest itself, a shell for each shard, or a browser.
export default defineConfig({ test: { include: ['test/**/*.slow.test.ts'], testTimeout: 120_000, isolate: false } });
