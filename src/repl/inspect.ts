import { accountedOn, allocatedOn, guestsOn, trackedOn } from '../../actors/compute/accounting.ts';
import { MIGRATIONS_OF, migrationsOf } from '../../actors/database/migrations.ts';
import { NODES } from '../../actors/database/tables.ts';
import { type CloudView, hostOf } from '../../actors/deployment.ts';
import { HOOK_STATE } from '../../actors/hooks/hook.ts';
import { HOST_STATE } from '../../actors/legacy/host-state.ts';
import { lifeAt, MOVE, SUBROUTINES } from '../../actors/move-roles.ts';
import { ALLOCATED_ON } from '../../actors/placement/allocations.ts';
import { CACHE, hypervisorAt, instanceAt, trackerAt } from '../../actors/roles.ts';
import { counted, listed } from '../base/words.ts';
import { subjectOf, tracedHost } from '../cloud/read-outcome.ts';
import type { Key } from '../kernel/keys.ts';
import { Handler, Resident } from '../kernel/roles.ts';
import { ActorCell, RESTARTS } from '../kernel/store.ts';
import { processName } from '../report/doer.ts';
import { amountsText, placeColumns } from '../report/outcome-text.ts';
import { capacityIn } from '../resources/limits.ts';
import type { Decision } from '../trace/trace.ts';
import { isProcessOf } from './actors.ts';
import type { Branches } from './branches.ts';
import { changesOfModel } from './config.ts';
import { differences, stepLine, stepText } from './format.ts';
import { hardwareLines } from './hardware.ts';
import type { Position } from './position.ts';
import { type Line, MOST_ROWS, table } from './table.ts';

export function serverLines(position: Position): Line[] {
  const { kernel, env } = position.model;
  const view = kernel.view(position.world);
  const { servers } = position.outcome();
  const [places, placeOf] = placeColumns(Object.values(servers));
  const rows = Object.entries(servers).map(([name, server]) => {
    const { status, host, fault, flavor } = server;
    const { task } = view.actor(instanceAt(name)).context;
    const row = [name, status, task, host, ...placeOf(server), env.servers.get(name)?.group?.name, fault];
    return [...row, ...(env.hasMoves ? [flavor] : [])].map((cell) => cell ?? '-');
  });
  return rows.length > 0
    ? table(
        ['server', 'status', 'task', 'host', ...places, 'group', 'fault', ...(env.hasMoves ? ['flavor'] : [])],
        rows,
      )
    : ['There are no servers yet.'];
}

/** A delete hides a server's migrations from the API, but they can still hold allocations. */
export function migrationLines({ model: { kernel, env }, world }: Position): Line[] {
  const view = kernel.view(world);
  const rows = [...(env.hasMoves ? env.servers.keys() : [])].flatMap((server) => {
    const { deleted } = view.get(MIGRATIONS_OF, server);
    return migrationsOf(view, server).map(({ name, type, status, source, dest }, index) => [
      name,
      type,
      status + (index < deleted ? ' (deleted)' : ''),
      source ?? '-',
      dest ?? '-',
      listed(view.get(ALLOCATED_ON, name)) || '-',
    ]);
  });
  return rows.length > 0
    ? table(['migration', 'type', 'status', 'source', 'dest', 'allocation on'], rows)
    : ['There are no migrations yet.'];
}

export function storedLines(position: Position): Line[] {
  const view = position.model.kernel.view(position.world);
  const written = [...position.history()].flatMap(({ writes }) => writes.filter(({ family }) => family === HOOK_STATE));
  const rows = [...new Set(written.map(({ name }) => name))].sort().flatMap((key) => {
    const json = view.get(HOOK_STATE, key);
    return json === null ? [] : [[key, json]];
  });
  return rows.length > 0 ? table(['key', 'value'], rows) : ["A plugin's hooks have nothing stored."];
}

/** What only a scenario with moves has to say of a host: its tracker, and its service with its queue. */
function serviceCells(view: CloudView, host: string): string[] {
  const { life = 'up', queuedFor } = tracedHost(view, host);
  return [amountsText(trackedOn(view, host)), life + (queuedFor ? `; queued: ${listed(queuedFor)}` : '')];
}

/** The node's row, and where a worker goes by its own memory instead. */
function schedulersView(view: CloudView, host: string): string {
  const row = view.get(NODES, host);
  const memories = view.env.workers.flatMap((worker) => {
    const cache = view.actor(CACHE.at(worker, host));
    const cached = cache.value === 'trusted' ? [`${worker} lists ${listed(cache.context.instances) || 'none'}`] : [];
    const state = view.env.hasPlacement ? undefined : view.actor(HOST_STATE.at(worker, host));
    return state?.value === 'consumed' ? [`${worker} counts ${state.context.usage?.num_instances}`, ...cached] : cached;
  });
  const blame = row.failed_builds > 0 ? [`failed_builds ${row.failed_builds}`] : [];
  return [`${counted(row.num_instances, 'server')}, ${row.vcpus_used} vCPU`, ...blame, ...memories].join('; ');
}

const UNITS = [
  ['VCPU', 'vCPU'],
  ['MEMORY_MB', 'MB'],
  ['DISK_GB', 'GB'],
] as const;

/** The capacity is what servers may take, with the ratios applied and the reserves left out. */
function capacityText(view: CloudView, host: string): string {
  const [used, capacity] = [allocatedOn(view, host), capacityIn(view.env.release, hostOf(view.env, host))];
  return UNITS.map(([name, unit]) => `${used[name]}/${capacity[name]} ${unit}`).join(', ');
}

export function hostLines({ model, world }: Position): Line[] {
  const view = model.kernel.view(world);
  const rows = [...model.env.hosts.keys()]
    .slice(0, MOST_ROWS)
    .map((host) => [
      host,
      schedulersView(view, host),
      listed(accountedOn(view, host).map(({ consumer }) => consumer)) || '-',
      (listed(guestsOn(view, host).map(({ server, isStopped }) => (isStopped ? `${server} (stopped)` : server))) ||
        '-') + (view.actor(hypervisorAt(host)).value === 'broken' ? ' (driver broken)' : ''),
      String(view.actor(trackerAt(host)).context.failedBuilds),
      capacityText(view, host),
      ...(model.env.hasMoves ? serviceCells(view, host) : []),
    ]);
  const heading = ['host', "scheduler's view", 'accounted', 'hypervisor', 'failed_builds', 'used/capacity'];
  return [
    ...table([...heading, ...(model.env.hasMoves ? ['tracked', 'service'] : [])], rows, model.env.hosts.size),
    ...hardwareLines(view, [...model.env.hosts.keys()]),
  ];
}

function statePath(value: unknown): string {
  return typeof value === 'string'
    ? value
    : Object.entries(value as object)
        .map(([state, inner]) => `${state}.${statePath(inner)}`)
        .join(', ');
}

/** The server or host in an actor's name, which for a subroutine holds its handler's, and for the API the request. */
function worksFor(key: Key): string {
  const name = subjectOf(key).replace(/(#\d+)?(~\d+)?$/, '');
  if (key.family === MOVE) return name.replace(/^\w+ /, '');
  return SUBROUTINES.some((role) => role === key.family) ? name.replace(/^\w+\((.*?)(#\d+)?(~\d+)?\)$/, '$1') : name;
}

/** The actors of a process, or those anywhere that work for a server or host, with their states and contexts. */
export function actorLines(position: Position, name: string): Line[] {
  const { kernel, env } = position.model;
  const view = kernel.view(position.world);
  const standing = env.hosts.has(name)
    ? [...(env.hasMoves ? [lifeAt(name)] : []), trackerAt(name), hypervisorAt(name)]
    : env.servers.has(name)
      ? [instanceAt(name)]
      : [];
  const keys = new Set([...standing.map((address) => kernel.keyOf(address))]);
  for (const { writes } of position.history()) {
    // A key belongs to its kernel, and a request made by hand brings a new one.
    for (const key of writes)
      if (key.family instanceof Handler || key.family instanceof Resident)
        keys.add(kernel.keyOf({ role: key.family, name: key.name, process: key.scope }));
  }
  const { world } = position;
  const lines: Line[] = [...keys].flatMap((key) => {
    const cell = world.get(key);
    const isWanted = isProcessOf(name, key.scope) || worksFor(key) === name;
    if (!isWanted || !(cell instanceof ActorCell)) return [];
    const isLost = !('durable' in key.family && key.family.durable) && cell.epoch !== view.get(RESTARTS, key.scope);
    if (isLost) return [];
    const context = Object.entries(cell.snapshot.context).filter(([field]) => field !== 'env');
    const fields = context.map(
      ([field, value]) => `  ${field}: ${JSON.stringify(value)?.replace(/^(.{200}).+/, '$1...')}`,
    );
    return [`${processName(key.label)} is ${statePath(cell.snapshot.value)}`, ...fields];
  });
  if (env.hosts.has(name)) lines.push(...hardwareLines(view, [name]));
  return lines.length > 0 ? lines : [`${name} has no running handler, and nothing in memory.`];
}

export function logLines(position: Position, everything: boolean): string[] {
  const steps = position.history();
  const told = everything ? steps : steps.filter(({ says }) => says.some(({ weight }) => weight !== 'routine'));
  const folded = steps.length - told.length;
  return [
    ...told.map(stepLine),
    ...(folded > 0 ? [`       (${counted(folded, 'routine step')} folded; "log all" shows them)`] : []),
  ];
}

function decisionLines({ passed, rejected, considered, leftOut }: Decision): Line[] {
  const weighed = passed.map(({ host, weight, contributions }) => {
    const parts = contributions.map(([weigher, amount]) => `${weigher} ${amount.toFixed(2)}`);
    return [
      host,
      considered - rejected.length === 1 ? 'the only host left, so not weighed' : `weight ${weight.toFixed(2)}`,
      parts.join(', '),
    ];
  });
  const { count = 0, hosts: unoffered = [] } = leftOut ?? {};
  const more = considered + count - passed.length - rejected.length - unoffered.length;
  const rows = [...weighed, ...rejected.map(({ host, rejectedBy }) => [host, `rejected by ${rejectedBy}`])];
  const causes = unoffered.map(({ host, cause }) => `Placement leaves out ${host}, which ${cause}`);
  const notes = [...causes, ...(more > 0 ? [`... and ${counted(more, 'more host')}`] : [])];
  const indent = ' '.repeat(9);
  return [{ rows, indent }, ...notes.map((note) => indent + note)];
}

/** Each decision about a server as its worker saw it, then each claim and check. */
export function whyLines(position: Position, server: string): Line[] {
  const history = position.history();
  const lines = position.events().flatMap(({ about = [], says = [], decisions = [] }, index) => {
    const own = decisions.filter((decision) => decision.server === server);
    const isTelling =
      own.length > 0 || says.some(({ weight, text }) => weight !== 'routine' || text.startsWith('Placement'));
    return about.includes(server) && isTelling
      ? [stepLine({ step: index + 1, says, choice: history[index]?.choice }), ...own.flatMap(decisionLines)]
      : [];
  });
  return lines.length > 0 ? lines : [`Nothing has been decided about ${server} yet.`];
}

export function branchLines(branches: Branches): Line[] {
  const rows = branches.names.map((name) => {
    const { now, tip } = branches.get(name);
    return [
      name === branches.current ? `${name} (current)` : name,
      now === tip ? String(now.step) : `${now.step} of ${tip.step}`,
      changesOfModel(now.model.scenario).join(', '),
      now.findings.map(({ property }) => property).join(', ') || '-',
      stepText(now),
    ];
  });
  return [{ heading: ['branch', 'step', 'model', 'violated', 'last step'], rows }];
}

export function diffLines([nameA, a]: [string, Position], [nameB, b]: [string, Position]): Line[] {
  const [stepsA, stepsB] = [a.history(), b.history()];
  const same = (index: number): boolean =>
    JSON.stringify(stepsA[index]?.choice) === JSON.stringify(stepsB[index]?.choice);
  let shared = 0;
  while (shared < stepsA.length && same(shared)) shared++;
  if (shared === stepsA.length && shared === stepsB.length) return [`${nameA} and ${nameB} have taken the same steps.`];
  const next = (name: string, step: Position | undefined): string[] => [
    `  ${name}:`,
    step ? stepText(step) : 'goes no further',
  ];
  const violated = ({ findings }: Position): string => findings.map(({ property }) => property).join(', ') || 'none';
  const rows = [
    ...differences(a.outcome(), b.outcome()),
    ...(violated(a) === violated(b) ? [] : [['violated', violated(a), violated(b)]]),
  ];
  return [
    `They share ${counted(shared, 'step')}, and then part:`,
    { rows: [next(nameA, stepsA[shared]), next(nameB, stepsB[shared])] },
    ...(rows.length > 0 ? table(['', nameA, nameB], rows) : ['Their servers and hosts are alike.']),
  ];
}
