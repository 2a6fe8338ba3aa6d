import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { expect, test } from 'vitest';
import { parseScenario, toScenario } from '../../src/scenario/load.ts';
import { resolveTopology } from '../../src/scenario/resolve.ts';
import { readVectors } from '../vectors/read.ts';
import { refusal } from './sample.ts';

const YAML = `hosts:
  - { name: h1, vcpus: 4, memory_mb: 8192, disk_gb: 100 }
flavors:
  small: { vcpus: 1, memory_mb: 2048, root_gb: 20 }
groups: { web: { policy: anti-affinity } }
steps:
  - boot: a
    flavor: small
`;
const parse = (text: string) => parseScenario(text, 'dir/web.yaml').scenario;

test.each(['sequential', 'parallel'] as const)(
  'every %s vector loads with no warning and is then a fixed point',
  (file) => {
    const vectors = readVectors<{ scenario: object }>(file);
    expect(vectors.length).toBeGreaterThan(8);
    for (const { scenario: written } of vectors) {
      const loaded = toScenario(written, file);
      expect(loaded.warnings).toEqual([]);
      expect(loaded.scenario).toMatchObject(written);
      expect(parseScenario(JSON.stringify(loaded.scenario), 'x.json')).toStrictEqual(loaded);
    }
  },
);

test('the example in the manual loads with no warning', () => {
  const manual = readFileSync(new URL('../../docs/scenarios.md', import.meta.url), 'utf8');
  const { scenario, warnings } = parseScenario(/```yaml\n(.*?)```/s.exec(manual)?.[1] ?? '', 'manual.yaml');
  expect(warnings).toEqual([]);
  expect(scenario.hosts).toHaveLength(5);
});

test('the file gives the default name and the base of plugin paths', () => {
  expect(parse(`${YAML}plugins: ./p.ts`)).toMatchObject({
    name: 'web',
    release: 'zed',
    plugins: [resolve('dir/p.ts')],
  });
});

test.each([
  ['a BOM and CRLF', `\uFEFF${YAML.replaceAll('\n', '\r\n')}`],
  ['quoted and grouped numbers', YAML.replace('8192', '"8192"').replace('2048', '2_048').replace('100', '1e2')],
  ['anti_affinity', YAML.replace('anti-affinity', 'anti_affinity')],
  ['Anti-Affinity', YAML.replace('anti-affinity', 'Anti-Affinity')],
  ['empty sections', `${YAML}servers:\nconfig:\n  quota:\n`],
  ['a merge key', YAML.replace('vcpus: 1,', '<<: { vcpus: 1, root_gb: 5 },')],
])('%s changes nothing', (_, text) => {
  expect(parse(text)).toStrictEqual(parse(YAML));
});

test('numbers keep their spelling as names and as text values', () => {
  const yaml = parse(
    YAML.replace('h1', '007')
      .replaceAll('small', '1.10')
      .replace('20 }', '20, extra_specs: { a: True, b: 2.50, c: 3 } }'),
  );
  expect(yaml.hosts[0]?.name).toBe('007');
  expect(yaml.flavors['1.10']?.extra_specs).toEqual({ a: 'True', b: '2.50', c: '3' });
  expect(parse(JSON.stringify(yaml).replace('"flavor":"1.10"', '"flavor":1.10'))).toStrictEqual(yaml);
});

test.each(['__proto__', 'constructor', 'toString'])('%s is an ordinary name', (name) => {
  const text = `${YAML}    group: web\naggregates: { web: { hosts: [h1], metadata: { web: x } } }`;
  const scenario = parse(text.replace(/h1|small|web/g, name));
  for (const loaded of [scenario, parse(JSON.stringify(scenario))]) {
    const { servers, hosts } = resolveTopology(loaded);
    expect(servers.get('a')).toMatchObject({ flavor: { name, vcpus: 1 }, group: { name } });
    expect(Object.entries(hosts.get(name)?.aggregates[0]?.metadata ?? {})).toEqual([[name, 'x']]);
  }
  for (const unknown of [
    `    group: ${name}`,
    `${name}: 1`,
    `config: { ${name}: {} }`,
    `config: { quota: { ${name}: 1 } }`,
  ]) {
    expect(refusal(() => parse(YAML + unknown))).toMatch(new RegExp(`unknown .*"${name}"`));
  }
});

test.each([
  [YAML.replace('flavor: small', 'flavor: smal'), ':8:5: unknown flavor "smal". Did you mean "small"?'],
  [YAML.replace('vcpus: 4', 'vcpu: 4'), ':2:17: unknown host key "vcpu". Did you mean "vcpus"?'],
  [YAML.replace('vcpus: 4, ', ''), ':2:5: vcpus is missing.'],
  [YAML.replace('8192', '8G'), ':2:27: memory_mb must be a whole number from 1 to 2147483647, not "8G".'],
  [
    `${YAML}config:\n  filter_scheduler:\n    enabled_filters:\n      - ComputeFilter\n      - ComputFilter`,
    ':13:9: unknown filter',
  ],
  [`${YAML}steps: []`, ':9:1: the key "steps" is given twice.'],
  ['{"hosts": [],\n "hosts": []}', ':2:2: the key "hosts" is given twice.'],
  ['{\n\t"hosts": [],\n\t"step": []\n}', ':3:2: unknown key "step". Did you mean "steps"?'],
  [`${YAML}---\n${YAML}`, ':9:1: a second document'],
  ['hosts: [', ':1:9: not valid YAML or JSON'],
  ['hosts: !include hosts.yaml', ':1:8: not valid YAML or JSON'],
  ['hosts: &a [*a]', ':1:12: no anchor "a"'],
  [`\`\`\`yaml\n${YAML}`, ':1:1: not valid YAML or JSON: remove the Markdown code fence.'],
  [`// note\n${YAML}`, ':1:1: not valid YAML or JSON: a comment must start'],
  [`name:\u00a0x\n${YAML}`, ':1:5: not valid YAML or JSON: replace the no-break space'],
  ['# nothing', ': the file is empty.'],
  ['- a', ':1:1: the input must be a mapping, not a list.'],
  [`${YAML}"\\e[2J\\u202e": 1`, ':9:1: unknown key "\\u001b[2J\\u202e".'],
])('mistake %# is located', (text, message) => {
  expect(refusal(() => parse(text))).toContain(`dir/web.yaml${message}`);
});

test('runaway aliases and nesting are refused', () => {
  const levels = Array.from({ length: 20 }, (_, n) => `k${n + 1}: &k${n + 1} [${`*k${n},`.repeat(9)}]`);
  expect(refusal(() => parse(['k0: &k0 x', ...levels].join('\n')))).toContain('aliases expand past the limit');
  expect(refusal(() => parse('['.repeat(40) + ']'.repeat(40)))).toContain('nested deeper');
  expect(refusal(() => parse('['.repeat(20_000) + ']'.repeat(20_000)))).toContain('nested deeper');
});

test.each(['[', '{', '- ', '? ', '{"a":'])('a megabyte of %j is refused where it gets too deep', (opening) => {
  const message = refusal(() => parse(opening.repeat(2 ** 20 / opening.length)));
  expect(message).toMatch(/:1:\d{2,3}: values are nested deeper than the limit of 32/);
});

test('a megabyte of closing brackets is refused at the first', () => {
  expect(refusal(() => parse(']'.repeat(2 ** 20)))).toContain(':1:1: not valid YAML or JSON');
});
