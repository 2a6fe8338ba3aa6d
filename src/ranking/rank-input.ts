// Checked by hand and not with a schema library, since rank() is called in hot loops over thousands of hosts.

import type { FilterSchedulerSettings } from '../nova/options.ts';
import type { Flavor, GroupView } from '../nova/views.ts';
import type { RankHost, RankInput, RankRequest } from './rank.ts';

/** Says what is wrong with a value, as the rest of a sentence that starts with its path. */
type Rule = (value: unknown) => string | undefined;
type Test = (value: unknown) => boolean;

const isText: Test = (value) => typeof value === 'string';
const isObject = (value: unknown): value is Record<string, unknown> =>
  typeof value === 'object' && value !== null && !Array.isArray(value);
const isListOf =
  (test: Test): Test =>
  (value) =>
    Array.isArray(value) && value.every(test);
const isObjectOf =
  (test: Test): Test =>
  (value) =>
    isObject(value) && Object.values(value).every(test);
const isTexts = isListOf(isText);
const isTextsByName = isObjectOf(isText);
const must =
  (be: string, test: Test): Rule =>
  (value) =>
    test(value) ? undefined : ` must be ${be}`;

const number = must('a finite number', Number.isFinite);
const flag = must('true or false', (value) => typeof value === 'boolean');
const text = must('a string', isText);
const texts = must('a list of strings', isTexts);
const textsByName = must('an object of strings', isTextsByName);

function record<Shape>(fields: Record<keyof Shape, Rule>, required?: keyof Shape & string): Rule {
  const rules = new Map<string, Rule>(Object.entries(fields));
  return (value) => {
    if (!isObject(value)) return ' must be an object';
    if (required && value[required] == null) return `.${required}${fields[required](undefined)}`;
    for (const key in value) {
      const rule = rules.get(key);
      if (!rule) return ` has the unknown key ${JSON.stringify(key)}. The keys are ${[...rules.keys()].join(', ')}`;
      const field = value[key];
      const problem = field == null ? undefined : rule(field);
      if (problem) return `.${key}${problem}`;
    }
    return undefined;
  };
}

const HOST_FIELDS: Record<keyof RankHost, Rule> = {
  name: text,
  vcpus: number,
  memory_mb: number,
  disk_gb: number,
  vcpus_used: number,
  memory_mb_used: number,
  disk_gb_used: number,
  cpu_allocation_ratio: number,
  ram_allocation_ratio: number,
  disk_allocation_ratio: number,
  num_instances: number,
  num_io_ops: number,
  failed_builds: number,
  disabled: flag,
  up: flag,
  instances: texts,
  aggregates: must(
    'a list of { name, metadata }, with strings as metadata',
    isListOf((each) => isObject(each) && isTextsByName(each.metadata)),
  ),
  supported_instances: must('a list of lists of strings', isListOf(isTexts)),
  hypervisor_type: text,
  hypervisor_version: number,
  cpu_info: must('an object', isObject),
};
const host = record<RankHost>(HOST_FIELDS, 'name');

/** Hosts tend to have the same keys in the same order, so most of one's rules are those that the last one needed. */
const hosts: Rule = (value) => {
  if (!Array.isArray(value)) return ' must be a list';
  const keys: string[] = [];
  const rules: (Rule | undefined)[] = [];
  for (let index = 0; index < value.length; index++) {
    const each = value[index];
    let isSound = typeof each?.name === 'string';
    let at = 0;
    for (const key in each) {
      if (keys[at] !== key) {
        keys[at] = key;
        rules[at] = Object.hasOwn(HOST_FIELDS, key) ? HOST_FIELDS[key as keyof RankHost] : undefined;
      }
      const rule = rules[at++];
      const field = each[key];
      if (rule === number) isSound &&= Number.isFinite(field);
      else if (rule === text) isSound &&= typeof field === 'string';
      else isSound &&= rule !== undefined && rule(field) === undefined;
    }
    const problem = isSound ? undefined : host(each);
    if (problem) return `[${index}]${problem}`;
  }
  return undefined;
};

const POLICIES: readonly unknown[] = ['affinity', 'anti-affinity', 'soft-affinity', 'soft-anti-affinity'];

const request = record<RankRequest>({
  server: text,
  flavor: record<Flavor>({
    name: text,
    vcpus: number,
    memory_mb: number,
    root_gb: number,
    ephemeral_gb: number,
    swap: number,
    extra_specs: textsByName,
  }),
  project_id: text,
  availability_zone: text,
  image_properties: textsByName,
  scheduler_hints: must(
    'an object of strings or lists of strings',
    isObjectOf((hint) => hint === undefined || isText(hint) || isTexts(hint)),
  ),
  force_hosts: texts,
  ignore_hosts: texts,
  retry_hosts: texts,
  group: record<GroupView>(
    {
      policy: must(`one of ${POLICIES.join(', ')}`, (policy) => POLICIES.includes(policy)),
      max_server_per_host: number,
      members: texts,
      hosts: texts,
    },
    'policy',
  ),
});

const config = record<FilterSchedulerSettings>({
  enabled_filters: texts,
  weight_classes: texts,
  host_subset_size: number,
  shuffle_best_same_weighed_hosts: flag,
  track_instance_changes: flag,
  ram_weight_multiplier: number,
  cpu_weight_multiplier: number,
  disk_weight_multiplier: number,
  io_ops_weight_multiplier: number,
  soft_affinity_weight_multiplier: number,
  soft_anti_affinity_weight_multiplier: number,
  build_failure_weight_multiplier: number,
  hypervisor_version_weight_multiplier: number,
  num_instances_weight_multiplier: number,
  image_props_weight_multiplier: number,
  image_props_weight_setting: texts,
  max_instances_per_host: number,
  max_io_ops_per_host: number,
  image_properties_default_architecture: text,
  aggregate_image_properties_isolation_namespace: text,
  aggregate_image_properties_isolation_separator: text,
});

const input = record<RankInput>({ config, hosts, request }, 'hosts');

/** A misspelt key or a number in quotes would otherwise give a plausible ranking of something else. */
export function checkRankInput(given: unknown): void {
  const problem = input(given);
  if (problem) throw new TypeError(`rank(): input${problem}.`);
}
