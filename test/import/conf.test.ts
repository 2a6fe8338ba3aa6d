import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { readConf } from '../../src/import/conf/index.ts';
import { parseConf } from '../../src/import/conf/parse.ts';
import { registered } from '../../src/import/conf/registry.ts';
import { readOptions } from '../../src/import/conf/values.ts';
import { OPTIONS } from '../../src/nova/options.ts';
import { releaseOf } from '../../src/nova/releases.ts';
import { toScenario } from '../../src/scenario/load.ts';
import { host } from '../support.ts';

const { cases } = JSON.parse(readFileSync(new URL('../fixtures/import/rule-cases.json', import.meta.url), 'utf8'));
const filesOf = (texts) =>
  texts.map((text, index) => ({
    path: `${index + 1}.conf`,
    text: text.replace(/^\uFEFF/, ''),
    hasBom: text[0] === '\uFEFF',
  }));
function read(texts, release = 'zed') {
  const { config, warnings } = readConf(filesOf([texts].flat()), { release });
  return { config, warnings };
}
const FLOATS = { inf: Number.POSITIVE_INFINITY, nan: Number.NaN };

describe('what oslo.config makes of a file', () => {
  it.each(cases)('$name', ({ files, set, valueErrors = {}, parseError }) => {
    const parsed = filesOf(files).map(parseConf);
    const refusedLine = parsed.flatMap(({ refusals }) => refusals)[0]?.line;
    expect(refusedLine).toBe(parseError && Number(/conf:(\d+),/.exec(parseError.message)[1]));
    if (parseError) return;
    const options = readOptions(parsed, { defaults: releaseOf('zed').defaults, readsOldName: () => true });
    const found = options.map(({ option, reading }) => [
      `${option.section}.${option.name}`,
      'error' in reading ? Error : reading.value,
    ]);
    expect(Object.fromEntries(found)).toEqual(
      Object.fromEntries([
        ...Object.entries(set).map(([name, value]) => [name, FLOATS[value?.float] ?? value]),
        ...Object.keys(valueErrors).map((name) => [name, Error]),
      ]),
    );
  });

  it('knows every modelled option', () => {
    const modelled = Object.entries(OPTIONS).flatMap(([section, all]) =>
      Object.keys(all).map((name) => [section, name]),
    );
    expect(modelled.filter(([section, name]) => !registered(section, name))).toEqual([]);
  });

  it('reads numbers as Python does', () => {
    const { config } = read('[scheduler]\rmax_attempts=1_0\rworkers=\u0664\r');
    expect(config).toEqual({ scheduler: { max_attempts: 10, workers: 4 } });
  });
});

describe('warnings', () => {
  it.each([
    ['[scheduler]\nhost_subset_size=4', /^1.conf:2: .*wrong section.*\[filter_scheduler\] host_subset_size/],
    ['[default]\ncpu_allocation_ratio=2', /^1.conf:2: .*wrong section, \[default\]/],
    ['[filter_scheduler]\nscheduler_default_filters=A', /^1.conf:2: .*old name.*enabled_filters/],
    ['[scheduler]\nMAX-attempts=2', /^1.conf:2: .*misspelt/],
    ['[scheduler]\nmax_atempts=2', /^1.conf:2: .*Did you mean "max_attempts"/],
    ['[DEFAULT]\ndebug=true\n cpu_allocation_ratio=2', /^1.conf:3: .*is indented/],
    ['[scheduler]\nmax_attempts=5 # more', /^1.conf:2: .*not a whole number.*A comment after/],
    ['[scheduler]\nmax_attempts=', /^1.conf:2: .*is empty/],
    ['[filter_scheduler]\nram_weight_multiplier=inf', /^1.conf:2: .*cannot take/],
    ['[DEFAULT]\ndefault_schedule_zone=a', /^1.conf:2: .*not modelled/],
    ['[DEFAULT]\nshelved_offload_time=-1', /^1.conf:2: .*shelved_offload_time is not modelled/],
    ['[DEFAULT]\nresize_confirm_window=60', /^1.conf:2: .*resize_confirm_window is not modelled/],
    ['[quota]\ncount_usage_from_placement=true', /^1.conf:2: .*count_usage_from_placement is not modelled/],
    ['', /^1.conf: the file sets no options/],
    ['[scheduler]\n[database\nworkers=9', /^1.conf:2: Nova would refuse/],
  ])('%j imports nothing', (text, warning) => {
    expect(read(text)).toEqual({ config: {}, warnings: [expect.stringMatching(warning)] });
  });

  it('imports the options of moves', () => {
    const DEFAULT = { allow_resize_to_same_host: true, max_concurrent_live_migrations: 0, migrate_max_retries: 2 };
    const lines = Object.entries(DEFAULT).map(([name, value]) => `${name}=${value}`);
    expect(read(['[DEFAULT]', ...lines, 'shelved_offload_time=0'].join('\n'))).toEqual({
      config: { DEFAULT },
      warnings: [],
    });
  });

  it('says nothing of a sound file', () => {
    const text = `[DEFAULT]\ncpu_allocation_ratio=0.0\ninitial_cpu_allocation_ratio=3\nram_allocation_ratio=2
initial_ram_allocation_ratio=5\n[pci]\nalias={"name": "a"}\nalias={"name": "b"}\n[cache]\nworkers=3\n[scheduler]\nworkers=`;
    expect(read(text)).toEqual({
      config: { DEFAULT: { cpu_allocation_ratio: 3, ram_allocation_ratio: 2 }, pci: { alias: ['a', 'b'] } },
      warnings: [],
    });
  });

  it('takes the last value, and names both lines', () => {
    expect(read(['[scheduler]\nmax_attempts=4', '[scheduler]\nmax_attempts=5\nmax_attempts=6'])).toEqual({
      config: { scheduler: { max_attempts: 6 } },
      warnings: [
        expect.stringMatching(/^1.conf:2: .*overridden at 2.conf:3/),
        expect.stringMatching(/^2.conf:2: .*repeated at 2.conf:3/),
      ],
    });
  });

  it.each([
    [undefined, undefined, /so it is ignored.*--release/],
    ['wallaby', 5, /accepted/],
    ['xena', undefined, /so it is ignored/],
    ['2024.1', undefined, /so it is ignored/],
  ])('reads an old name as release %s does', (named, attempts, warning) => {
    const { config, warnings } = read('[DEFAULT]\nscheduler_max_attempts=5\nquota_cores=7', named);
    expect([config.scheduler?.max_attempts, config.quota.cores]).toEqual([attempts, 7]);
    expect(warnings[0]).toMatch(warning);
  });

  it('leaves out the filters that the release or the model lacks', () => {
    const text = '[DEFAULT]\nscheduler_default_filters=ComputeFilter,\n RamFilter,\n JsonFilter,\n RackFilter';
    const { config, warnings } = read(text, 'wallaby');
    expect(config.filter_scheduler.enabled_filters).toEqual(['ComputeFilter']);
    expect(warnings.slice(1).map((line) => /:(\d).*? (\w+Filter)/.exec(line).slice(1).join())).toEqual([
      '3,RamFilter',
      '4,JsonFilter',
      '5,RackFilter',
    ]);
    expect(read(text, 'juno').config.filter_scheduler.enabled_filters).toEqual(['ComputeFilter', 'RamFilter']);
  });

  it('takes an empty list for no filters, not for the default', () => {
    expect(read('[filter_scheduler]\nenabled_filters=')).toEqual({
      config: { filter_scheduler: { enabled_filters: [] } },
      warnings: [expect.stringMatching(/^1.conf:2: .*runs no filter/)],
    });
  });

  it('imports what follows a refused line', () => {
    expect(read('[scheduler]\n{% if big %}\nmax_attempts=9')).toEqual({
      config: { scheduler: { max_attempts: 9 } },
      warnings: [expect.stringMatching(/^1.conf:2: Nova would refuse.*template/)],
    });
  });
});

it('gives a config that loads and holds no secret, however the lines are mixed', () => {
  const line = fc.constantFrom(
    ...['[DEFAULT]', '[filter_scheduler]', '[scheduler]', '[DEFAULT', '', 'hunter2', '=hunter2'],
    ...['transport_url=rabbit://u:hunter2@h', 'password = a,hunter2Filter,b', 'enabled_filters=ComputeFilter,'],
    ...['default_availability_zone=a', 'default_availability_zone=$transport_url', 'max_attempts=$password'],
    ...['default_availability_zone=$filter_scheduler.enabled_filters', 'weight_classes=$enabled_filters'],
    ...['image_props_weight_setting=a=1,', 'max_attempts=3', 'default_availability_zone=http://hunter2'],
  );
  const indented = fc.tuple(fc.constantFrom('', '', ' '), line).map((parts) => parts.join(''));
  const section = fc.tuple(fc.constantFrom('[DEFAULT]', '[filter_scheduler]'), fc.array(indented, { maxLength: 5 }));
  fc.assert(
    fc.property(fc.array(section, { maxLength: 4 }), (sections) => {
      const result = read(sections.flat(2).join('\n'));
      expect(JSON.stringify(result)).not.toContain('hunter2');
      toScenario({ config: result.config, hosts: [host('h')] }, 'test');
    }),
    { seed: 1, numRuns: 1000 },
  );
});
