// Reads a step of the model as something for Nova to do.

import { CLIENT } from '../../actors/client/errands.ts';
import { WATCHES } from '../../actors/client/watching.ts';
import { BUILD_END, GUEST_REMAINS } from '../../actors/compute/services.ts';
import type { MoveRequest } from '../../actors/copies.ts';
import type { Deployment } from '../../actors/deployment.ts';
import { factsOf } from '../../actors/facts.ts';
import { GATE_RULES, type GateRule, RPC_METHODS, type RulesByRole } from '../../actors/gates.ts';
import { SHELVE, SUBROUTINES } from '../../actors/move-roles.ts';
import { MOVE_METHODS, MOVE_RULES, narrowed, OFFLOAD_METHOD } from '../../actors/moves/gates.ts';
import { TERMINATE } from '../../actors/roles.ts';
import type { Key } from '../kernel/keys.ts';
import { QUEUE } from '../kernel/network.ts';
import type { Move } from '../kernel/pending.ts';
import { Handler } from '../kernel/roles.ts';
import type { Step } from '../kernel/step.ts';
import { CLIENT_START, parseEntry } from '../scenario/requests.ts';
import type { RequestEntry } from '../scenario/types.ts';
import { type Gate, labelOf, type Order } from './protocol.ts';

/** A handler of the model, or a worker or its cache. */
export interface Actor {
  /** Such as `compute:h1/build(a#2)`. */
  readonly label: string;
  readonly process: string;
  readonly role: string;
  /** The request, server or host that it is about. */
  readonly subject: string;
  /** Those of its own calls and of its subroutines', or none if it is no handler. */
  readonly rules: readonly GateRule[] | undefined;
  /** The subroutine that takes this step for it. */
  readonly part?: { readonly label: string; readonly role: string; readonly rules: readonly GateRule[] };
}

/** A call that one rule covers. */
export interface Call {
  readonly name: string;
  readonly rule: GateRule;
  /** What it is about, where one actor makes it for several. */
  readonly server?: string;
  readonly host?: string;
  /** The request that it admits. */
  readonly request?: MoveRequest;
}

export type Action = { readonly order: Order } & (
  | { readonly kind: 'rest' | 'nothing' }
  | { readonly kind: 'request'; readonly label: string }
  /** `actor` is the handler that starts, unless the message is lost or its host is down. The sender may be `QUEUE`. */
  | {
      readonly kind: 'message';
      readonly method: string;
      readonly sender: string;
      readonly server: string;
      readonly actor?: Actor;
      readonly to: string;
      /** It is a cast, and waits for its host to come up. */
      readonly isHeld: boolean;
    }
  | { readonly kind: 'notice'; readonly method: string; readonly sender: string; readonly actor: Actor }
  | { readonly kind: 'call'; readonly actor: Actor; readonly call: Call }
  | { readonly kind: 'late' | 'timeout' | 'reply' | 'reload'; readonly actor: Actor }
  | { readonly kind: 'pick'; readonly actor: Actor; readonly option: string }
);

const FAULTS: Readonly<Record<string, Order>> = {
  lost: { fault: 'lost' },
  'cut off': { fault: 'lost' },
  timeout: { fault: 'late' },
  'reply cut off': { fault: 'unanswered' },
  fail: { fails: true },
  error: { fails: true },
  [GUEST_REMAINS]: { fails: true, guest: true },
};

/** Drops the number of a second handler of one name, and that of an attempt. */
function subjectOf(role: string, name: string): string {
  const own = name.replace(/~[0-9]+$/, '');
  return role === 'build' || role === 'reschedule' ? own.slice(0, own.lastIndexOf('#')) : own;
}

const METHODS: Readonly<Record<string, string>> = { ...RPC_METHODS, ...MOVE_METHODS };

const methodFor = (env: Deployment, role: string, server: string): string =>
  role === SHELVE.name && env.servers.get(server)?.volume ? OFFLOAD_METHOD : (METHODS[role] as string);

const rulesFor = ({ hasMoves }: Deployment): RulesByRole => (hasMoves ? MOVE_RULES : GATE_RULES);

const CALLED_LOCALLY = new Set([...SUBROUTINES, TERMINATE].map(({ name }) => name));

/** A subroutine's steps are those of the handler that it is named after. */
export function actorOf(env: Deployment, label: string): Actor | undefined {
  const [, process, role, name = ''] = /^([^/]+)\/(\w+)(?:\((.*)\))?$/.exec(label) ?? [];
  if (!process || !role) return undefined;
  const [subject, rules] = [subjectOf(role, name), rulesFor(env).get(role)];
  const caller =
    CALLED_LOCALLY.has(role) && !env.servers.has(subject) ? actorOf(env, `${process}/${subject}`) : undefined;
  return caller && rules ? { ...caller, part: { label, role, rules } } : { label, process, role, subject, rules };
}

const ruleFor = ({ part, rules }: Actor, name: string): GateRule | undefined =>
  (part?.rules ?? rules)?.find(({ steps }) => steps.includes(name));

export function callOf(actor: Actor, name: string, about: Pick<Call, 'server' | 'host'> = {}): Call {
  const rule = ruleFor(actor, name);
  if (!rule) throw new Error(`"${name}" of ${actor.part?.label ?? actor.label} stands for no gate of Nova's`);
  return { name, rule, ...about };
}

/** The gate that a handler passes as it ends, where that changes something. */
export function lastCallOf({ rules }: Actor): Call | undefined {
  const rule = rules?.find(({ steps }) => steps.includes('end'));
  return rule && { name: 'end', rule };
}

function delivery(env: Deployment, { pending, option }: Move, step: Step, order: Order): Action {
  const { what } = pending;
  const [from, to] = [actorOf(env, pending.from), actorOf(env, pending.to)];
  const sender = from?.label ?? pending.from;
  const { message } = pending.options[0] ?? option;
  if (to?.role === CLIENT.name) return { kind: 'nothing', order };
  if (message?.type === 'start') {
    const started = option.message && step.writes.find(({ family }: Key) => family === message.to.role);
    const process = option.message?.type === 'start' ? option.message.to.process : message.to.process;
    const server = subjectOf(message.to.role.name, message.to.name);
    return {
      kind: 'message',
      method: methodFor(env, message.to.role.name, server),
      sender,
      server,
      to: process,
      actor: started ? actorOf(env, started.label) : undefined,
      isHeld: factsOf(step).some(({ type }) => type === 'castHeld'),
      order: { ...order, worker: process },
    };
  }
  if (to?.role === 'cache') {
    const method = RPC_METHODS[what];
    return method ? { kind: 'notice', method, sender, actor: to, order } : { kind: 'reply', actor: to, order };
  }
  if (from?.role === 'cache') return { kind: 'reload', actor: from, order };
  if (to?.rules) return { kind: 'reply', actor: to, order };
  if (!from?.rules) throw new Error(`"${what}" from ${pending.from} stands for no gate of Nova's`);
  if (what.startsWith('late ')) return { kind: 'late', actor: from, order };
  const call = callOf(from, what, { [to?.role === 'instance' ? 'server' : 'host']: to?.subject });
  if (!env.hasMoves || message?.type !== 'run') return { kind: 'call', actor: from, call, order };
  const request = what === 'admitMove' ? (message.args as MoveRequest) : undefined;
  const rule = narrowed(call.rule, what, message.args);
  return { kind: 'call', actor: from, call: { ...call, rule, request }, order };
}

export function actionOf(env: Deployment, move: Move, step: Step): Action {
  const { kind, what, to } = move.pending;
  const { label, budget } = move.option;
  const order = (budget && FAULTS[label]) || {};
  if (kind === 'rest') return { kind, order };
  if (kind === 'request' && what === CLIENT_START.label) return { kind: 'nothing', order };
  if (kind === 'request' || kind === 'fault') return { kind: 'request', label: kind === 'fault' ? label : what, order };
  if (kind === 'delivery') return delivery(env, move, step, order);
  const actor = actorOf(env, to) as Actor;
  if (kind === 'timer') return { kind: what === BUILD_END ? 'reply' : 'timeout', actor, order };
  if (kind === 'pick') return { kind, actor, option: label, order };
  const isTerminating = (actor.part ?? actor).role === 'terminate';
  const name = kind === 'driver' && what === 'destroy' && isTerminating ? 'destroyGuest' : what;
  const isGated = kind === 'driver' || ruleFor(actor, name);
  return isGated ? { kind: 'call', actor, call: callOf(actor, name), order } : { kind: 'reply', actor, order };
}

/** Whether it is this request that started the handler, whose first call this is. */
export function starts(entry: RequestEntry, { role, subject }: Actor, { request }: Call, step: Step): boolean {
  const status = factsOf(step).find((fact) => fact.type === 'statusSet');
  const { verb, target, details } = parseEntry(entry);
  if (request) {
    const { flavor, host } = details as Partial<MoveRequest>;
    return `${verb} ${target}` === subject && flavor === request.flavor && host === request.host;
  }
  return target === subject && verb === (status ? (status.disabled ? 'disable' : 'enable') : role);
}

/** Whether the request that arrives in this step is one whose end a client waits for. */
export function isWatched({ writes, sent }: Step): boolean {
  return writes.some(({ family }) => family === WATCHES) || sent.some(({ to }) => to.startsWith(`${CLIENT.name}/`));
}

/** The hosts that are left of Placement's sample, if the step ends the drawing of one. */
export const drawnIn = (step: Step): readonly string[] | undefined =>
  factsOf(step).find((fact) => fact.type === 'candidatesDrawn')?.hosts;

/** Whether the step has the API refuse a boot. Within a request's own step, that is before any call. */
export const refusesBoot = (step: Step): boolean => factsOf(step).some(({ type }) => type === 'bootRefused');

/** How many rounds of filtering and weighing the step holds. */
export const roundsIn = (step: Step): number => factsOf(step).filter(({ type }) => type === 'ranked').length;

export function ends(step: Step, { label }: Actor): boolean {
  return step.writes.some(
    (key, at) => key.family instanceof Handler && step.values[at] === null && key.label === label,
  );
}

/** After a save has failed its fields stay changed, so each later save of that server looks like it. */
export const failsSave = ({ pending }: Move): boolean => pending.what === 'refused' || pending.what === 'timeout';

const opens = (gate: Gate, { at, named }: GateRule): boolean => at.test(labelOf(gate)) && !(named && !gate.server);

export function fits(gate: Gate, { rule, server, host }: Call): boolean {
  const agrees = (wanted?: string, found?: string | null): boolean => !wanted || !found || wanted === found;
  return opens(gate, rule) && agrees(server, gate.server) && agrees(host, gate.host);
}

/** Only a build can be one of several messages of a kind from one sender to one host, and the queue has all kinds. */
export function isAbout(gate: Gate, { server, sender }: Action & { kind: 'message' }): boolean {
  return (gate.call !== `rpc ${RPC_METHODS.build}` && sender !== QUEUE) || gate.server === server;
}

/** Whether a gate still belongs to the call that an earlier one opened. */
export function continues(gate: Gate, { rules = [] }: Actor, call?: Call): boolean {
  const label = labelOf(gate);
  if (gate.call === 'return' || gate.call === 'timeout') return false;
  if (call?.rule.until) return !call.rule.until.test(label);
  const isOwn = call?.rule.also?.test(label) && (!call.server || !gate.server || gate.server === call.server);
  return isOwn || !rules.some((rule) => opens(gate, rule));
}

/** Whether Nova may pass a gate with no step of the model's for it. */
export function isSilent(gate: Gate, actor: Actor, hasFailedSave: boolean): boolean {
  if (gate.call === 'return' || (hasFailedSave && gate.call === 'Instance.save')) return true;
  return continues(gate, actor) || (actor.rules?.some((rule) => rule.silent && opens(gate, rule)) ?? false);
}

/** Whether Nova passes a gate on its way to a call. */
export function precedes(gate: Gate, actor: Actor, call: Call, hasFailedSave: boolean): boolean {
  return !fits(gate, call) && isSilent(gate, actor, hasFailedSave);
}
