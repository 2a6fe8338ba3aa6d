import { compile } from './model.ts';
import { pluginSet } from './subject.ts';
import { Surveyor, type SurveyTask } from './survey.ts';
import { serveInThread } from './workforce.ts';

serveInThread(
  ({ scenario, properties, plan }: SurveyTask, pluginFiles) =>
    new Surveyor(compile(scenario, { properties, plugins: pluginSet(pluginFiles) }), plan),
);
