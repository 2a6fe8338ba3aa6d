// Where a test can hold one of Nova's threads, and which step of the model then waits.

import type { Deployment } from '../../actors/deployment.ts';
import { INSTANCE } from '../../actors/roles.ts';
import type { Model } from '../cloud/compile.ts';
import type { Pending } from '../kernel/pending.ts';
import type { Step } from '../kernel/step.ts';
import { namesOf, possibleRequests, serversNamedBy } from '../scenario/requests.ts';
import {
  ALLOCATE,
  after,
  anonymous,
  api,
  before,
  CLAIM,
  compute,
  computeUtils,
  conductor,
  driver,
  FREE,
  type Gate,
  hostManager,
  object,
  SELECT,
  saveOf,
  scheduler,
  schedulerUtils,
  tracker,
  unheld,
} from './functions.ts';
import { gateOfMove, gateOfReply, serverIn } from './move-gates.ts';
import { isDraw } from './resource-set-up.ts';

const COUNT_QUOTA = anonymous(computeUtils('check_num_instances_quota'));
const CHECK_REQUEST = object('BuildRequest', 'get_by_instance_uuid');
const ABORT = tracker('abort_instance_claim');
const SPAWN = driver('spawn');

/**
 * By `role step`, or by `role previous-call > step`. The step `start` is the message that starts the handler. A
 * handler of the model asks for a lock as soon as it has a reply, so to wait before a lock is to hold that reply.
 */
const GATES: Readonly<Record<string, Gate>> = {
  'boot checkQuota': unheld(COUNT_QUOTA),
  'boot admit': before(object('InstanceGroup', 'add_members')),
  'schedule start': before(conductor('schedule_and_build_instances')),
  'select start': before(SELECT),
  'select readNodes': before(hostManager('get_host_states_by_uuids')),
  'select allocate': before(ALLOCATE),
  'schedule selected': after(SELECT),
  'schedule noValidHost': after(SELECT),
  'schedule checkRequest': before(CHECK_REQUEST),
  'schedule requestFound': after(CHECK_REQUEST),
  'schedule requestGone': after(CHECK_REQUEST),
  'schedule recheckQuota': before(COUNT_QUOTA),
  'schedule withinQuota': after(COUNT_QUOTA),
  'schedule overQuota': after(COUNT_QUOTA),
  'schedule handOver': before(schedulerUtils('fill_provider_mapping')),
  'schedule bury > fail': { ...before(saveOf('Instance', { vm_state: 'error' })), isInCell0: true },
  'build start': before(compute('build_and_run_instance')),
  'build startBuild > saved': before(CLAIM),
  'build writeNode > checkPolicy': after(CLAIM),
  'build writeNode > beginNetworking': after(CLAIM),
  'build writeNode > beginSpawn': after(CLAIM),
  'build beginMapping': before(saveOf('Instance', { task_state: 'block_device_mapping' })),
  'build spawn': before(SPAWN),
  'build activate': after(SPAWN),
  'build policyViolated': before(ABORT),
  'build beginNetworking > refused': before(ABORT),
  'build beginSpawn > refused': before(ABORT),
  'build spawn > compute_resources': unheld(ABORT),
  'build writeNode > reschedule': after(ABORT),
  'build writeNode > fail': after(ABORT),
  'reschedule start': before(conductor('build_instances')),
  'reschedule allocate': before(ALLOCATE),
  'reschedule touch': before(schedulerUtils('fill_provider_mapping')),
  'delete lookUp > lookUpAgain': before(api('delete')),
  'delete lookUp > delete': before(api('delete')),
  'terminate start': before(compute('terminate_instance')),
  'cache arrived': before(scheduler('update_instance_info')),
  'cache left': before(scheduler('delete_instance_info')),
  ...Object.fromEntries(
    ['select', 'schedule', 'build', 'delete', 'terminate'].map((role) => [`${role} deleteAllocations`, before(FREE)]),
  ),
};

/** An item in flight, as a test knows it. */
export interface Item {
  /** The same in every run that sends this item, whichever worker is involved. */
  readonly key: string;
  readonly gate?: Gate;
  /** The one server that it is about, if it has one. */
  readonly server?: string;
}

const WORKER = /^scheduler-\d+(?=\/|$)/;

/** What an item has in common with its repeats. */
export const nameOf = ({ kind, thread, what, from, to }: Pending): string =>
  [kind, thread, what, from.replace(WORKER, ''), to.replace(WORKER, '')].join('\n');

export const isTimeoutPick = ({ kind, what }: Pick<Pending, 'kind' | 'what'>): boolean =>
  kind === 'pick' && what !== 'host' && !isDraw(what);

/** Tells the items of one run apart, and finds their gates. */
export class Items {
  readonly #env: Deployment;
  readonly #items = new Map<Pending, Item>();
  readonly #repeats = new Map<string, number>();
  readonly #lastCalls = new Map<string, string>();
  /** By handler, the gate of the call that it has under way. */
  readonly #lastGates = new Map<string, Gate | undefined>();
  /** By thread, the server that its request names. */
  readonly #subjects: ReadonlyMap<string, string | undefined>;

  constructor({ env, scenario }: Model) {
    this.#env = env;
    this.#subjects = new Map(
      possibleRequests(scenario, env.servers.keys()).map((entry) => [namesOf(entry).thread, serversNamedBy(entry)[0]]),
    );
  }

  of(pending: Pending): Item {
    return this.#items.get(pending) ?? { key: nameOf(pending) };
  }

  /** Must be told of every step, in order. Returns what the step sent. */
  sentBy({ sent }: Step): Item[] {
    return sent.map((pending) => {
      const name = nameOf(pending);
      const repeats = this.#repeats.get(name) ?? 0;
      this.#repeats.set(name, repeats + 1);
      const item = { key: `${name}\n${repeats}`, ...this.#place(pending) };
      this.#items.set(pending, item);
      return item;
    });
  }

  #place({ kind, thread, what, from, to, options }: Pending): Omit<Item, 'key'> {
    const message = options[0]?.message;
    if (!message || message.type === 'request') return {};
    const { caller } = message;
    const receiver = message.type === 'run' ? undefined : message.to;
    const isCall = caller !== undefined && message.type !== 'start';
    const role = (isCall ? caller : receiver)?.role.name;
    const handler = isCall && kind === 'delivery' ? from : to;
    const step = message.type === 'start' ? 'start' : what;
    const listed = GATES[`${role} ${this.#lastCalls.get(handler)} > ${step}`] ?? GATES[`${role} ${step}`];
    const isReply = kind === 'delivery' && message.type === 'event' && !isCall;
    const gate = this.#env.hasMoves
      ? (gateOfMove({ env: this.#env, kind, role, step, message, previous: this.#lastCalls.get(handler) }) ??
        listed ??
        (isReply ? gateOfReply(this.#lastGates.get(to), message.event) : undefined))
      : listed;
    if (isCall) this.#lastCalls.set(handler, step);
    if (caller) this.#lastGates.set(kind === 'delivery' ? from : to, gate);

    const own = serverIn(message) ?? this.#subjects.get(thread) ?? thread;
    const server = this.#env.servers.get(receiver?.role === INSTANCE ? receiver.name : own);
    // The workers' copies of a notice cannot be told apart, and only the boot of a member has a step between its count
    // and its cast.
    const isLacking =
      (role === 'cache' && this.#env.workers.length > 1) || (step === 'admit' && !this.#inGroup(thread));
    return { gate: isLacking ? undefined : gate, server: gate?.function.isAnonymous ? undefined : server?.name };
  }

  #inGroup(boot: string): boolean {
    return (this.#env.servers.get(boot) ?? this.#env.servers.get(`${boot}-1`))?.group !== undefined;
  }
}
