// What a test cannot express.

import { isDeepStrictEqual } from 'node:util';
import { bootOf } from '../../actors/deployment.ts';
import { flowOf } from '../../actors/flows.ts';
import { quoted } from '../base/printable.ts';
import { counted } from '../base/words.ts';
import type { Choice } from '../kernel/choice.ts';
import { hasPlacement, releaseOf } from '../nova/releases.ts';
import type { Topology } from '../nova/topology.ts';
import type { Flavor } from '../nova/views.ts';
import { demandOf } from '../resources/demand.ts';
import { hasMoves, isDrain, namesOf, requestsOf, verbOf } from '../scenario/requests.ts';
import { resolveTopology } from '../scenario/resolve.ts';
import { SERVICES } from '../scenario/verbs.ts';
import type { Trace } from '../trace/trace.ts';
import { canRequest, RESERVES } from './set-up.ts';

const MOST = { step: 1_500, host: 30, server: 30 };
/** Nova takes printable characters of the Basic Multilingual Plane, with no space at either end. */
const REFUSED_NAME = /^\s|\s$|[\p{C}\u{10000}-\u{10ffff}]/u;
const FAULTS = ['spawn_failures', 'cleanup_failures', 'audits', 'restarts'];

function inSize({ choices }: Trace, { hosts, servers }: Topology): string | undefined {
  const sizes = { step: choices.length, host: hosts.size, server: servers.size };
  const noun = (['step', 'host', 'server'] as const).find((each) => sizes[each] > MOST[each]);
  if (!noun) return undefined;
  return `it has ${counted(sizes[noun], noun)}, and a test takes up to ${counted(MOST[noun], noun)}. "check" saves a shrunk trace`;
}

function inCloud({ hosts, servers, hasMoves }: Topology): string | undefined {
  const [first] = hosts.values();
  for (const host of hosts.values()) {
    if (!host.up && !hasMoves) return `host ${quoted(host.name)} is down, which a test allows only where servers move`;
    const reserve = RESERVES.find((name) => host[name] !== first?.[name]);
    if (reserve) return `its hosts differ in ${reserve}, and a test's hosts share one value`;
  }
  const refused = [...servers.keys()].find((name) => REFUSED_NAME.test(name));
  if (refused) return `Nova's API refuses ${quoted(refused)} as the name of a server`;
  const project = [...servers.values()].find(({ project_id }) => /[^!-~]/.test(project_id))?.project_id;
  return project && `the project ${quoted(project)} goes in an HTTP header, so it must be one ASCII word`;
}

/** The test runs on a Nova that honours what an earlier release ignored. */
function inRequests(topology: Topology): string | undefined {
  const { release, servers, flavors, resizes } = topology;
  if (releaseOf(release).has.resources) return undefined;
  const resized = resizes.map(({ server, flavor }) => ({
    ...bootOf(topology, server),
    flavor: flavors.get(flavor) as Flavor,
  }));
  const asking = [...servers.values(), ...resized].find(
    (spec) => !isDeepStrictEqual(demandOf(release, spec), demandOf('zed', spec)),
  );
  return (
    asking &&
    `its release, ${release}, ignores the resources that the flavor or the image of ${quoted(asking.name)} asks for. Search again with "--release zed"`
  );
}

function inChoice({ kind, what, option, fault }: Choice, { scenario }: Trace): string | undefined {
  if (fault && !FAULTS.includes(fault)) return `a test cannot inject a fault of the kind ${quoted(fault)}`;
  const label = kind === 'fault' ? option : kind === 'request' ? what : undefined;
  const restarted = /^restart (.*)/.exec(label ?? '')?.[1];
  if (restarted && !SERVICES.includes(restarted) && !hasMoves(scenario))
    return `a test cannot restart the host ${quoted(restarted)} where no server moves`;
  const entry = scenario.steps.flatMap(requestsOf).find((each) => namesOf(each).label === label);
  return entry && !isDrain(entry) && !canRequest(verbOf(entry))
    ? `a test has no step ${quoted(verbOf(entry))}`
    : undefined;
}

/** As a clause, or `undefined` if nothing is known to stand in the way. */
export function whyNoTest(trace: Trace): string | undefined {
  const { scenario, plugins, choices } = trace;
  const { release } = scenario;
  if (plugins || scenario.plugins.length > 0) return 'it was made with plugins, which an exported test does not load';
  if (trace.options?.syncs) return 'it has the syncs of a live cloud, for which the test has no step';
  if (!hasPlacement(release) || !flowOf(release).alternates) {
    const lacking = hasPlacement(release) ? 'alternate hosts' : 'Placement';
    return `its release, ${release}, has no ${lacking}. Search again with "--release zed"`;
  }
  const topology = resolveTopology(scenario);
  return (
    inSize(trace, topology) ??
    inCloud(topology) ??
    inRequests(topology) ??
    choices.map((choice) => inChoice(choice, trace)).find((cause) => cause !== undefined)
  );
}
