import { compile } from '../cloud/compile.ts';
import { pluginSet } from '../cloud/open.ts';
import { serveInThread } from '../parallel/threads.ts';
import { SampledSearch, type SampleTask } from './sample.ts';

serveInThread(
  pluginSet,
  ({ scenario, properties, plan }: SampleTask, [plugins]) =>
    new SampledSearch(compile(scenario, { properties, plugins }), plan),
);
