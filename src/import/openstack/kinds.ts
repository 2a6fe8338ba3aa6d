/** For each kind of output: the command that prints it, and the sets of columns that tell it from the others. */
export const KINDS = {
  inventory: { command: 'resource provider inventory list UUID', columns: [['resourceclass', 'total']] },
  usage: { command: 'resource provider usage show UUID', columns: [['resourceclass', 'usage']] },
  provider: { command: 'resource provider list', columns: [['uuid', 'name', 'generation']] },
  hypervisor: { command: 'hypervisor list --long', columns: [['hypervisorhostname']] },
  service: { command: 'compute service list', columns: [['binary', 'host', 'status', 'state']] },
  flavor: { command: 'flavor list --long --all', columns: [['name', 'ram', 'vcpus', 'disk']] },
  group: {
    command: 'server group list --long --all-projects',
    columns: [
      ['id', 'name', 'policy'],
      ['id', 'name', 'policies'],
    ],
  },
  server: {
    command: 'server list --long --all-projects',
    columns: [
      ['id', 'name', 'status', 'host'],
      ['id', 'name', 'status', 'networks'],
    ],
  },
  aggregate: { command: 'aggregate list --long', columns: [['name', 'availabilityzone']] },
} as const;

export type Kind = keyof typeof KINDS;

/** `Hypervisor Hostname` in a list and `hypervisor_hostname` in the API are one column. */
export function columnKey(heading: string): string {
  return heading.toLowerCase().replace(/[^a-z0-9]/g, '');
}

export function kindOf(headings: readonly string[]): Kind | undefined {
  const keys = new Set(headings.map(columnKey));
  const kind = (Object.keys(KINDS) as Kind[]).find((each) =>
    KINDS[each].columns.some((columns) => columns.every((column) => keys.has(column))),
  );
  // `server show` and `volume show` have a name and a zone too.
  return kind === 'aggregate' && keys.has('status') ? undefined : kind;
}

export function commandFor(kind: Kind): string {
  return `"openstack ${KINDS[kind].command}"`;
}
