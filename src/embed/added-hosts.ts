import type { Deployment } from '../../actors/deployment.ts';
import { quoted } from '../base/printable.ts';
import { unknownName } from '../base/suggest.ts';
import { revise, type Topology } from '../nova/topology.ts';
import { readFleet } from '../scenario/fleet.ts';
import { LIMITS } from '../scenario/limits.ts';
import { locateByPath, Problems } from '../scenario/problems.ts';
import { resolveTopology } from '../scenario/resolve.ts';
import { HOST_KEYS } from '../scenario/schema.ts';
import type { HostEntry, Scenario } from '../scenario/types.ts';
import { fields, name, oneOrMore, validate } from '../scenario/values.ts';
import { SERVICES } from '../scenario/verbs.ts';
import { zonesInUse } from '../scenario/zones.ts';

const addedHost = fields('host key', { ...HOST_KEYS, aggregates: oneOrMore(name).optional() });

/** Refuses what would change the steps that a cloud has already taken, were they replayed with this host in it. */
function checkFits({ up, numa, pci_devices = {} }: HostEntry, env: Deployment, problems: Problems): void {
  if (up === false) problems.error(['up'], 'a host is added by starting, so it cannot be down.');
  if (numa && !env.hasCells) {
    problems.error(
      ['numa'],
      'this cloud was started without cells. Give its scenario a host with "numa", if only a disabled one.',
    );
  }
  for (const alias of Object.keys(pci_devices).filter((each) => !env.pciAliases.has(each))) {
    problems.error(
      ['pci_devices', alias],
      `this cloud was started without the alias ${quoted(alias)}. List it in the option pci.alias.`,
    );
  }
}

/** Validates a host, or a count of them. Gives them as they were asked for, and a scenario in which they start disabled. */
export function parseHosts(
  value: unknown,
  scenario: Scenario,
  env: Deployment,
): { readonly added: readonly HostEntry[]; readonly scenario: Scenario } {
  const place = locateByPath('addHost()');
  const problems = new Problems((path) => place(path[0] === 'hosts' ? path.slice(2) : path));
  const written = validate(addedHost, value, [], problems);
  if (written === undefined) throw problems.failure();
  const { aggregates: joined = [], ...entry } = written;
  const { hosts: added } = readFleet({ hosts: [entry], release: scenario.release }, problems);
  const names = added.map((host) => host.name);
  const taken = names.find((each) => env.hosts.has(each));
  if (taken !== undefined) problems.error(['name'], `there is already a host named ${quoted(taken)}.`);
  if (SERVICES.includes(entry.name) && !entry.count) problems.error(['name'], `${quoted(entry.name)} names a service.`);
  if (env.hosts.size + names.length > LIMITS.hosts) problems.error([], `a cloud has at most ${LIMITS.hosts} hosts.`);
  checkFits(entry, env, problems);
  for (const aggregate of joined.filter((each) => !Object.hasOwn(scenario.aggregates, each)))
    problems.error(['aggregates'], unknownName('aggregate', aggregate, Object.keys(scenario.aggregates)));

  const hosts = [...scenario.hosts, ...added.map((host) => ({ ...host, disabled: true }))];
  const aggregates = Object.fromEntries(
    Object.entries(scenario.aggregates).map(([key, aggregate]) => [
      key,
      joined.includes(key) ? { ...aggregate, hosts: [...aggregate.hosts, ...names] } : aggregate,
    ]),
  );
  zonesInUse(hosts, aggregates, env.settings.DEFAULT.default_availability_zone, problems);
  problems.finish();
  return { added, scenario: { ...scenario, hosts, aggregates } };
}

function copyInto<Value>(live: ReadonlyMap<string, Value>, from: Iterable<readonly [string, Value]>): void {
  for (const [key, value] of from) (live as Map<string, Value>).set(key, value);
}

/** Tells a running model of the scenario's new hosts, which have yet to register. */
export function deployHosts(scenario: Scenario, env: Deployment): void {
  const { hosts, aggregates }: Topology = resolveTopology({ ...scenario, servers: [], steps: [] });
  const added = [...hosts].filter(([host]) => !env.hosts.has(host));
  copyInto(env.hosts, added);
  copyInto(env.aggregates, aggregates);
  for (const [host] of added) (env.addedHosts as Set<string>).add(host);
  revise(env);
}
