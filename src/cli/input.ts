import { openScenario, type Subject, type SubjectOptions } from '../cloud/open.ts';
import type { ScenarioFlags } from './flags.ts';
import { warn } from './output.ts';

export function subjectOptions({ release, quirk, set, ignoreExpect, plugin }: ScenarioFlags): SubjectOptions {
  return { release, quirks: quirk, set, ignoreExpect, plugins: plugin };
}

export function openSubject(pathOrName: string, flags: ScenarioFlags): Subject {
  const subject = openScenario(pathOrName, subjectOptions(flags));
  warn(subject.warnings);
  return subject;
}
