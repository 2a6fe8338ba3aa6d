import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { runModel } from '../../src/check/run.ts';
import { compile } from '../../src/cloud/compile.ts';
import { readCloud } from '../../src/import/openstack/index.ts';
import { releaseOf } from '../../src/nova/releases.ts';
import { toScenario } from '../../src/scenario/load.ts';
import { resolveTopology } from '../../src/scenario/resolve.ts';

const ROOT = join(import.meta.dirname, '../fixtures/openstack');

export interface File {
  path: string;
  text: string;
}

export const sample = (path: string): File => ({ path, text: readFileSync(join(ROOT, path), 'utf8') });

export const samplesIn = (folder: string, ending = ''): File[] =>
  readdirSync(join(ROOT, folder), { recursive: true, encoding: 'utf8' })
    .filter((name) => name.includes('.') && name.endsWith(ending))
    .sort()
    .map((name) => sample(`${folder}/${name}`));

export const json = (path: string, value: unknown): File => ({ path, text: JSON.stringify(value, null, 2) });

export const read = (...files: File[]) => readCloud(files, releaseOf('zed').defaults);

/** Imports the files, loads the result as a scenario and runs it. */
export function start(...files: File[]) {
  const { cloud, warnings } = read(...files);
  const quota = { instances: -1, cores: -1, ram: -1, server_group_members: -1 };
  const { scenario } = toScenario({ ...cloud, config: { quota } }, 'import');
  return { cloud, said: warnings.join('\n'), topology: resolveTopology(scenario), ...runModel(compile(scenario)) };
}
