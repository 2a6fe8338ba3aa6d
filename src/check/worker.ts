import { compile } from '../cloud/compile.ts';
import { pluginSet } from '../cloud/open.ts';
import { serveInThread } from '../parallel/threads.ts';
import { Surveyor, type SurveyTask } from './sample.ts';

serveInThread(
  ({ scenario, properties, plan }: SurveyTask, pluginFiles) =>
    new Surveyor(compile(scenario, { properties, plugins: pluginSet(pluginFiles) }), plan),
);
