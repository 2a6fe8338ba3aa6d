import { isCustom, isStandardTrait } from '../../nova/names.ts';

/**
 * For each kind of output: the command that prints it, the sets of columns that tell it from the others, and how
 * either client is asked for it. A command may contain another, so those of single providers come first.
 */
export const KINDS = {
  trait: { command: 'resource provider trait list UUID', columns: [], asked: /provider trait list/, named: /traits?/ },
  inventory: {
    command: 'resource provider inventory list UUID',
    columns: [['resourceclass', 'total']],
    asked: /provider inventory list/,
    named: /inventor(y|ies)/,
  },
  usage: {
    command: 'resource provider usage show UUID',
    columns: [['resourceclass', 'usage']],
    asked: /provider usage show/,
    named: /usages?/,
  },
  provider: {
    command: 'resource provider list',
    columns: [['uuid', 'name', 'generation']],
    asked: /resource provider list/,
    named: /providers?/,
  },
  hypervisor: {
    command: 'hypervisor list --long',
    columns: [['hypervisorhostname']],
    asked: /hypervisor[ -](list|show)/,
    named: /hypervisors?/,
  },
  service: {
    command: 'compute service list',
    columns: [['binary', 'host', 'status', 'state']],
    asked: /compute service list|nova .*service-list/,
    named: /services?/,
  },
  flavor: {
    command: 'flavor list --long --all',
    columns: [
      ['name', 'ram', 'vcpus', 'disk'],
      ['name', 'memorymb', 'vcpus', 'disk'],
    ],
    asked: /flavor[ -](list|show)/,
    named: /flavou?rs?/,
  },
  group: {
    command: 'server group list --long --all-projects',
    columns: [
      ['id', 'name', 'policy'],
      ['id', 'name', 'policies'],
    ],
    asked: /server[ -]group[ -](list|show|get)/,
    named: /(server)?groups?/,
  },
  server: {
    command: 'server list --long --all-projects',
    columns: [
      ['id', 'name', 'status', 'networks'],
      ['id', 'name', 'host'],
      ['id', 'name', 'osextsrvattrhypervisorhostname'],
      ['id', 'host', 'flavor'],
      ['id', 'host', 'flavorname'],
    ],
    asked: /server list|\bnova (.* )?list\b/,
    named: /servers?|instances|vms/,
  },
  aggregate: {
    command: 'aggregate list --long',
    columns: [['name', 'availabilityzone']],
    asked: /aggregate[ -](list|show|details)/,
    named: /aggregates?|aggs/,
  },
} as const;

export type Kind = keyof typeof KINDS;

const KIND_NAMES = Object.keys(KINDS) as Kind[];

/** These do not say which provider they describe. */
export const OF_ONE_PROVIDER: readonly (Kind | undefined)[] = ['trait', 'inventory', 'usage'];

/** Columns that give away a look-alike, such as `server show`, `nova hypervisor-servers` or a list of shares. */
const FOREIGN: Partial<Record<Kind, RegExp>> = {
  hypervisor: /^(flavor|hostid|hypervisorid)/,
  server: /^(size|binary)$/,
  aggregate: /status$|^(flavor|host$)/,
};

/** What the `nova` client and the API call some columns. */
const SYNONYMS = new Map([
  ['memorymib', 'memorymb'],
  ['osflvextdataephemeral', 'ephemeral'],
  ['osextsrvattrhost', 'host'],
  ['flavororiginalname', 'flavorname'],
]);

/** `Hypervisor Hostname` in a list and `hypervisor_hostname` in the API are one column. */
export function columnKey(heading: string): string {
  const key = heading.toLowerCase().replace(/[^a-z0-9]/g, '');
  return SYNONYMS.get(key) ?? key;
}

/** A list of traits has only the column `name`, so its rows must tell it from other lists. */
export const isTrait = (name: string): boolean => isCustom(name) || isStandardTrait(name);

export function kindOf(headings: readonly string[]): Kind | undefined {
  const keys = new Set(headings.map(columnKey).filter(Boolean));
  if (keys.size === 1 && keys.has('name')) return 'trait';
  return KIND_NAMES.find(
    (kind) =>
      KINDS[kind].columns.some((columns) => columns.every((column) => keys.has(column))) &&
      ![...keys].some((key) => FOREIGN[kind]?.test(key)),
  );
}

export const kindAskedBy = (command: string): Kind | undefined =>
  KIND_NAMES.find((kind) => KINDS[kind].asked.test(command));

/** The kind that the name of a file or a folder speaks of. */
export function kindNamedBy(name: string): Kind | undefined {
  const words = name.toLowerCase().split(/[^a-z]+/);
  if (words.some((word) => /^(security|volume|network|share)$/.test(word))) return undefined;
  return KIND_NAMES.find((kind) => words.some((word) => KINDS[kind].named.exec(word)?.[0] === word));
}

/** Other services, and Placement's lists for the whole cloud, print columns like those that are read. */
export const isForeignCommand = (command: string): boolean =>
  kindAskedBy(command) === undefined &&
  /\b(openstack (\S+ )*?(volume|share|loadbalancer|resource (class|usage)|trait)|cinder|manila) /.test(command);

export function commandFor(kind: Kind): string {
  return `"openstack ${KINDS[kind].command}"`;
}
