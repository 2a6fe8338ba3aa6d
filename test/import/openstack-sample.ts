import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { runModel } from '../../src/check/run.ts';
import { compile } from '../../src/cloud/compile.ts';
import { importScenario } from '../../src/import/import.ts';
import { readCloud, readListings } from '../../src/import/openstack/index.ts';
import { readSources } from '../../src/import/sources.ts';
import { releaseOf } from '../../src/nova/releases.ts';
import { toScenario } from '../../src/scenario/load.ts';
import { resolveTopology } from '../../src/scenario/resolve.ts';
import { sandbox } from '../support.ts';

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

export const read = (...files: File[]) =>
  readCloud(readListings(files, true), { release: 'zed', settings: releaseOf('zed').defaults });

/** Imports the files, loads the result as a scenario and runs it. */
export function start(...files: File[]) {
  const { cloud, warnings } = read(...files);
  const quota = { instances: -1, cores: -1, ram: -1, server_group_members: -1 };
  const { scenario } = toScenario({ ...cloud, config: { quota } }, 'import');
  return { cloud, said: warnings.join('\n'), topology: resolveTopology(scenario), ...runModel(compile(scenario)) };
}

export const uuid = (index: number) => `00000000-0000-4000-8000-${String(index).padStart(12, '0')}`;
export const stock = (resource_class: string, total: number, used = 0, more = {}) => ({
  resource_class,
  allocation_ratio: 1,
  reserved: 0,
  total,
  used,
  ...more,
});
export const inventory = (owner: string, ...more: object[]) =>
  json(`${owner}.json`, [stock('VCPU', 8), stock('MEMORY_MB', 8192), ...more]);
export const provider = (index: number, name: string, parent?: number) => ({
  uuid: uuid(index),
  name,
  generation: 1,
  parent_provider_uuid: parent ? uuid(parent) : null,
});
export const services = (...hosts: string[]) =>
  json(
    'services.json',
    hosts.map((Host) => ({ Binary: 'nova-compute', Host, Zone: 'nova', Status: 'enabled', State: 'up' })),
  );
export const server = (index: number, Name: string, more = {}) => ({
  ID: `${index}-id`,
  Name,
  Status: 'ACTIVE',
  Host: 'h',
  Flavor: 'm1.small',
  ...more,
});

export const flavor = (Name: string, VCPUs: number, RAM: number, Properties = {}, Disk = 0) => ({
  ID: `${Name}-id`,
  Name,
  VCPUs,
  RAM,
  Disk,
  Swap: 0,
  Properties,
});

/** A table as both clients print it. */
export function table(...rows: (string | number)[][]): string {
  const widths = (rows[0] ?? []).map((_, column) => Math.max(...rows.map((row) => String(row[column] ?? '').length)));
  const border = `+${widths.map((width) => '-'.repeat(width + 2)).join('+')}+`;
  const [head, ...body] = rows.map(
    (row) => `| ${widths.map((width, column) => String(row[column] ?? '').padEnd(width)).join(' | ')} |`,
  );
  return [border, head, border, ...body, border, ''].join('\n');
}

/** Imports a folder of these files, which are JSON unless they are text. */
export function importFolder(files: Record<string, unknown>, release?: string) {
  const { folder } = sandbox();
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), typeof content === 'string' ? content : JSON.stringify(content, null, 1));
  }
  const imported = importScenario(readSources([folder]), release);
  const { scenario, warnings } = imported;
  const run = (...steps: object[]) => runModel(compile(toScenario({ ...scenario, steps }, 'import').scenario));
  return {
    ...imported,
    folder,
    said: warnings.join('\n'),
    hosts: Object.fromEntries(scenario.hosts.map((host) => [host.name, host])),
    run,
    /** Where each boot of a flavor ends, one after another: on a host, or with a fault. */
    ends(...flavors: string[]) {
      const { servers } = run(...flavors.map((name, index) => ({ boot: `new${index}`, flavor: name }))).outcome;
      return flavors.map((_, index) => servers[`new${index}`]?.fault ?? servers[`new${index}`]?.host);
    },
  };
}
