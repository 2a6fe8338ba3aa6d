import { pluginSet } from '../cloud/open.ts';
import { serveInThread } from '../parallel/threads.ts';
import type { ProofTask } from './exhaust.ts';
import { forProofs, Prover } from './prover.ts';

serveInThread(
  pluginSet,
  ({ scenario, properties, plan }: ProofTask, [plugins]) =>
    new Prover(forProofs({ scenario, options: { properties, plugins } }), plan),
);
