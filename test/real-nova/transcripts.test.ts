import { beforeAll, it } from 'vitest';
import { DEBIAN_RELEASES } from '../../src/bridge/debian.ts';
import { findInterpreter } from '../../src/bridge/interpreter.ts';
import { expectCurrent, PAGES_ON_NOVA } from '../docs/transcripts.ts';

// The progress of a first use would otherwise be part of a command's output.
beforeAll(async () => {
  for (const { name } of DEBIAN_RELEASES) await findInterpreter(name, { onProgress: console.log });
});

it.each(PAGES_ON_NOVA)('the transcripts in %s are current on real Nova', (page) =>
  expectCurrent(page, { withNova: true }),
);
