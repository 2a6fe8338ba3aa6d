import { compile } from '../cloud/compile.ts';
import { pluginSet } from '../cloud/open.ts';
import { serveInThread } from '../parallel/threads.ts';
import { SampledSearch, type SampleTask } from './sample.ts';

serveInThread(
  ({ scenario, properties, plan }: SampleTask, pluginFiles) =>
    new SampledSearch(compile(scenario, { properties, plugins: pluginSet(pluginFiles) }), plan),
);
