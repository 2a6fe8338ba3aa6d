import { isDeepStrictEqual } from 'node:util';
import type { CloudView, Deployment } from '../../actors/deployment.ts';
import { InputError } from '../base/errors.ts';
import { serverOutcome } from '../cloud/read-outcome.ts';
import { type BootSpec, revise } from '../nova/topology.ts';
import { LIMITS } from '../scenario/limits.ts';
import { parseRequest, requestsWrittenAs } from '../scenario/load.ts';
import { isBatch, isBoot, referencesOf, requestsOf, serverNames, serversMadeBy } from '../scenario/requests.ts';
import { bootsOf } from '../scenario/resolve.ts';
import { SERVER_HINTS } from '../scenario/schema.ts';
import type { Batch, Boot, RequestEntry, Scenario } from '../scenario/types.ts';
import { isGone } from '../trace/live-outcome.ts';
import type { DriverFault, ServerOutcome } from '../trace/outcome.ts';
import type { StepOptions } from '../trace/trace.ts';

export interface Server {
  /** The model's name for it, which no other server that the cloud knows has. */
  readonly id: string;
  readonly name: string;
  /** Counts the servers of this name from 1. */
  readonly generation: number;
  /** The request that made it, in ids. A resident has one that would make its like. */
  readonly boot: Boot;
  /** The scenario's step that boots it, or -1 for a resident. One that was asked for later has none. */
  readonly phase?: number;
  /** As of the last step that changed it. */
  outcome?: ServerOutcome;
  /** Since its last build or request began. */
  driverFault?: DriverFault;
  lastStep: number;
}

type Request = RequestEntry | Batch;

/** Room for the suffixes of a generation and of a multi-create. */
const LONGEST_STEM = LIMITS.nameLength - 24;

export function withHints(boot: Boot, change: (servers: readonly string[]) => string[]): Boot {
  const { scheduler_hints: hints } = boot;
  if (!hints) return boot;
  const changed = SERVER_HINTS.flatMap((hint) => (hints[hint] ? [[hint, change(hints[hint])]] : []));
  return { ...boot, scheduler_hints: { ...hints, ...Object.fromEntries(changed) } };
}

/** A live cloud's servers. Requests come to it with names, and leave it with ids. */
export class Roster {
  readonly #env: Deployment;
  readonly #byId = new Map<string, Server>();
  /** The latest of each name. */
  readonly #byName = new Map<string, Server>();

  constructor({ servers, steps }: Scenario, env: Deployment) {
    this.#env = env;
    const add = (boot: Boot, phase: number): void => {
      for (const name of serverNames(boot)) this.#add({ id: name, name, generation: 1, boot, phase, lastStep: 0 });
    };
    for (const { name, host, ...entry } of servers) add({ ...entry, boot: name }, -1);
    for (const [phase, step] of steps.entries()) for (const boot of requestsOf(step).filter(isBoot)) add(boot, phase);
  }

  get servers(): Server[] {
    return [...this.#byId.values()];
  }

  /** What a trace needs to give the same outcome. */
  get options(): Pick<StepOptions, 'names' | 'driverFaults'> {
    const { servers } = this;
    return {
      names: Object.fromEntries(servers.flatMap(({ id, name }) => (id === name ? [] : [[id, name]]))),
      driverFaults: Object.fromEntries(
        servers.flatMap(({ id, outcome }) => (outcome?.driver_error ? [[id, { ...outcome.driver_error }]] : [])),
      ),
    };
  }

  withId(id: string): Server | undefined {
    return this.#byId.get(id);
  }

  named(name: string): Server | undefined {
    return this.#byName.get(name);
  }

  /** Brings a server's outcome up to date, and says whether it has changed. */
  refresh(server: Server, view: CloudView): boolean {
    const plain = serverOutcome(view, server.id);
    const { outcome: before, driverFault } = server;
    server.outcome = plain?.status === 'ERROR' && driverFault ? { ...plain, driver_error: driverFault } : plain;
    return !isDeepStrictEqual(before, server.outcome);
  }

  /** Validates a step, and changes nothing. Only a boot knows of the servers of the scenario's steps that have not begun. */
  parse(value: unknown, cloud: Scenario, stepsBegun: number): Request[] {
    const wanted = new Set(requestsWrittenAs(value).flatMap(requestsOf).flatMap(serversMadeBy));
    if (wanted.size > 0 && this.#byId.size + wanted.size > LIMITS.servers) {
      const cause = `the cloud would know of more servers than the limit of ${LIMITS.servers}`;
      throw new InputError(`boot(): ${cause}. With keepSteps it forgets those that are deleted.`);
    }
    const counts = ({ name, phase = -1, outcome }: Server): boolean =>
      wanted.has(name) ? !isGone(outcome?.status) : wanted.size > 0 || phase < stepsBegun;
    const parallel = [...this.#byName.values()]
      .filter(counts)
      .map(({ name, boot: { flavor } }) => ({ boot: name, flavor }));
    return parseRequest(value, { ...cloud, servers: [], steps: [{ parallel }] });
  }

  /** Gives each new server an id, and tells the model of it. */
  admit(requests: readonly Request[]): { readonly requests: Request[]; readonly made: Server[] } {
    // A hint may name a server of the same burst, so all get their ids first.
    const stems = new Map(
      requests.flatMap(requestsOf).flatMap((each) => (isBoot(each) ? [[each, this.#stemFor(each)] as const] : [])),
    );
    const fresh = new Map<string, string>();
    for (const [boot, { stem }] of stems) {
      const ids = serverNames({ ...boot, boot: stem });
      for (const [index, name] of serverNames(boot).entries()) fresh.set(name, ids[index] as string);
    }
    const idOf = (name: string): string => fresh.get(name) ?? (this.#byName.get(name) as Server).id;
    const made: Server[] = [];
    const inIds = (request: RequestEntry): RequestEntry => {
      const own = isBoot(request) && stems.get(request);
      if (!own) {
        const servers = referencesOf(request).filter(({ kind }) => kind === 'server');
        return { ...request, ...Object.fromEntries(servers.map(({ key, name }) => [key, idOf(name)])) };
      }
      const boot = withHints({ ...request, boot: own.stem }, (names) => names.map(idOf));
      for (const name of serverNames(request))
        made.push(this.#add({ id: idOf(name), name, generation: own.generation, boot, lastStep: 0 }));
      for (const spec of bootsOf(boot, this.#env)) this.#specs.set(spec.name, spec);
      return boot;
    };
    const admitted = requests.map((each) =>
      isBatch(each) ? { ...each, parallel: each.parallel.map(inIds) } : inIds(each),
    );
    if (made.length > 0) revise(this.#env);
    return { requests: admitted, made };
  }

  forget(ids: ReadonlySet<string>): void {
    for (const id of ids) {
      const server = this.#byId.get(id) as Server;
      if (this.#byName.get(server.name) === server) this.#byName.delete(server.name);
      this.#byId.delete(id);
      this.#specs.delete(id);
    }
    if (ids.size > 0) revise(this.#env);
  }

  get #specs(): Map<string, BootSpec> {
    return this.#env.servers as Map<string, BootSpec>;
  }

  #add(server: Server): Server {
    this.#byId.set(server.id, server);
    this.#byName.set(server.name, server);
    return server;
  }

  #stemFor(boot: Boot): { readonly stem: string; readonly generation: number } {
    let generation = serverNames(boot).reduce((most, name) => Math.max(most, this.named(name)?.generation ?? 0), 0);
    for (;;) {
      generation++;
      // The end is what tells the servers of a burst apart.
      const stem = generation === 1 ? boot.boot : `${boot.boot.slice(-LONGEST_STEM).trim()}@${generation}`;
      if (serverNames({ ...boot, boot: stem }).every((id) => !this.#byId.has(id))) return { stem, generation };
    }
  }
}
