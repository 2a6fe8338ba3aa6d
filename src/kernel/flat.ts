import type {
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyStateNode,
  AnyTransitionDefinition,
  EventObject,
  StateValue,
} from 'xstate';
import type { AnyEffect } from './effects.ts';

/** The part of XState's snapshot that the kernel goes by. */
export type Snapshot = Readonly<Pick<AnyMachineSnapshot, 'machine' | 'value' | 'status' | 'context'>>;

export interface Transition {
  readonly snapshot: Snapshot;
  readonly effects: readonly AnyEffect[];
}

/** What guards and actions are given. */
interface Args {
  readonly context: object;
  readonly event: EventObject;
}

/** An `assign` or an `emit`. It returns the context after it. */
type Action = (args: Args, effects: AnyEffect[]) => object;

/** A transition as it is taken from one leaf state. */
interface Edge {
  readonly guard: ((args: Args) => boolean) | undefined;
  /** Those of the exits, the transition and the entries, in order. */
  readonly actions: readonly Action[];
  readonly target: Leaf;
}

/** In each list, a state's own edges come before those of its ancestors. */
interface Edges {
  readonly on: ReadonlyMap<string, readonly Edge[]>;
  readonly otherwise: readonly Edge[];
  readonly always: readonly Edge[];
}

const NO_EDGES: Edges = { on: new Map(), otherwise: [], always: [] };

interface Leaf {
  readonly machine: AnyStateMachine;
  /** All snapshots of the leaf share it. */
  readonly value: StateValue;
  readonly status: 'active' | 'done';
  /** Set once every leaf that they can lead to exists. */
  edges: Edges;
}

type Leaves = ReadonlyMap<AnyStateNode, Leaf>;

function need(isSupported: unknown, { id }: { id: string }, otherwise: string): asserts isSupported {
  if (!isSupported) throw new Error(`the kernel cannot step ${id}, which has ${otherwise}`);
}

function valueFor(given: unknown, args: Args, params?: unknown): unknown {
  return typeof given === 'function' ? given(args, params) : given;
}

/** An action or guard is written as a function, a name, or a name with constant parameters. */
function lookUp(
  machine: AnyStateMachine,
  kind: 'actions' | 'guards',
  given: unknown,
): { found: object; params: unknown } {
  const { type, params } = (typeof given === 'object' ? given : { type: given }) as { type: unknown; params?: unknown };
  const found = typeof type === 'string' ? machine.implementations[kind][type] : type;
  need(typeof found === 'function' && typeof params !== 'function', machine, `unknown ${kind}, or computed parameters`);
  return { found, params };
}

function actionOf(machine: AnyStateMachine, given: unknown): Action {
  const { found, params } = lookUp(machine, 'actions', given);
  const { type, assignment, event } = found as { type?: string; assignment?: object; event?: unknown };
  if (type === 'xstate.emit') {
    return (args, effects) => {
      effects.push(valueFor(event, args, params) as AnyEffect);
      return args.context;
    };
  }
  need(type === 'xstate.assign' && assignment, machine, 'an action other than assign and emit');
  if (typeof assignment === 'function') return (args) => ({ ...args.context, ...assignment(args, params) });
  const fields = Object.entries(assignment);
  return (args) => {
    const context: Record<string, unknown> = { ...args.context };
    for (const [name, value] of fields) context[name] = valueFor(value, args, params);
    return context;
  };
}

function guardOf(machine: AnyStateMachine, given: unknown): Edge['guard'] {
  if (given === undefined) return undefined;
  const { found, params } = lookUp(machine, 'guards', given);
  need(!('check' in found), machine, 'a composed guard');
  return (args) => valueFor(found, args, params) as boolean;
}

/** The node and its ancestors, innermost first, up to but without `top`. */
function lineage(node: AnyStateNode | undefined, top?: AnyStateNode): AnyStateNode[] {
  return node === undefined || node === top ? [] : [node, ...lineage(node.parent, top)];
}

/** Follows initial states down to a leaf. */
function descend(leaves: Leaves, node: AnyStateNode, actions: readonly unknown[], guard?: unknown): Edge {
  if (node.type !== 'compound') {
    const { machine } = node;
    const target = leaves.get(node) as Leaf;
    return { guard: guardOf(machine, guard), actions: actions.map((each) => actionOf(machine, each)), target };
  }
  const [child] = node.initial.target;
  need(child?.parent === node, node, 'an initial state that is not its child');
  return descend(leaves, child, [...actions, ...node.initial.actions, ...child.entry], guard);
}

function edgeOf(leaves: Leaves, leaf: AnyStateNode, transition: AnyTransitionDefinition): Edge {
  const { source, target, guard, actions, reenter } = transition;
  const [to, another] = target ?? [];
  if (!to) return descend(leaves, leaf, actions, guard);
  const isInside = !reenter && lineage(to).includes(source);
  const domain = isInside ? source : lineage(source.parent).find((node) => lineage(to.parent).includes(node));
  need(domain && !another, source, 'a transition with several targets, or out of the chart');
  const exits = lineage(leaf, domain).flatMap((node) => node.exit);
  const entered = lineage(to, domain).reverse();
  // Whether XState runs an initial transition's actions on a state that was never left is not worth mirroring.
  need(to !== domain || to === leaf, source, 'a transition to itself without "reenter"');
  const entries = entered.flatMap((node) => node.entry);
  return descend(leaves, to, [...exits, ...actions, ...entries], guard);
}

function edgesOf(leaves: Leaves, leaf: AnyStateNode): Edges {
  const owners = lineage(leaf);
  const gather = (listed: (owner: AnyStateNode) => readonly AnyTransitionDefinition[] | undefined): Edge[] =>
    owners.flatMap((owner) => (listed(owner) ?? []).map((each) => edgeOf(leaves, leaf, each)));
  const matching = (type: string): Edge[] =>
    gather(({ transitions }) => [...(transitions.get(type) ?? []), ...(transitions.get('*') ?? [])]);
  const types = owners.flatMap(({ transitions }) => [...transitions.keys()]).filter((type) => type !== '*');
  need(
    types.every((type) => !type.includes('*')),
    leaf,
    'a partial wildcard',
  );
  return {
    on: new Map(types.map((type) => [type, matching(type)])),
    otherwise: gather(({ transitions }) => transitions.get('*')),
    always: leaf.type === 'final' ? [] : gather(({ always }) => always),
  };
}

function leavesUnder(node: AnyStateNode): AnyStateNode[] {
  const { root } = node.machine;
  need(
    node.invoke.length + node.after.length === 0 && node.output === undefined,
    node,
    'an invocation, a delay or an output',
  );
  if (node.type === 'compound') return Object.values(node.states).flatMap(leavesUnder);
  need(
    node.type === 'atomic' || (node.type === 'final' && node.parent === root && node.exit.length === 0),
    node,
    'a parallel, history or nested final state',
  );
  return [node];
}

function valueAt([key = '', ...deeper]: readonly string[]): StateValue {
  return deeper.length === 0 ? key : { [key]: valueAt(deeper) };
}

function leafOf({ machine, path, type }: AnyStateNode): Leaf {
  return { machine, value: valueAt(path), status: type === 'final' ? 'done' : 'active', edges: NO_EDGES };
}

/** Works out each transition's exits and entries in advance, and returns the edge into the chart. */
function flatten({ root }: AnyStateMachine): Edge {
  need(root.type === 'compound' && root.exit.length === 0, root, 'no states, or an exit action of its own');
  const leaves = new Map(leavesUnder(root).map((node) => [node, leafOf(node)]));
  for (const [node, leaf] of leaves) leaf.edges = edgesOf(leaves, node);
  return descend(leaves, root, root.entry);
}

class FlatSnapshot implements Snapshot {
  readonly leaf: Leaf;
  readonly context: object;

  constructor(leaf: Leaf, context: object) {
    this.leaf = leaf;
    this.context = context;
  }

  get machine(): AnyStateMachine {
    return this.leaf.machine;
  }

  get value(): StateValue {
    return this.leaf.value;
  }

  get status(): Snapshot['status'] {
    return this.leaf.status;
  }
}

function firstOpen(edges: readonly Edge[], args: Args): Edge | undefined {
  for (const edge of edges) if (!edge.guard || edge.guard(args)) return edge;
  return undefined;
}

function follow(first: Edge, given: Args, before?: FlatSnapshot): Transition {
  const effects: AnyEffect[] = [];
  let args = given;
  let leaf: Leaf | undefined;
  let hasMoved = false;
  for (let edge: Edge | undefined = first; edge; edge = firstOpen(leaf.edges.always, args)) {
    const from = args;
    for (const action of edge.actions) {
      const context = action(args, effects);
      if (context !== args.context) args = { context, event: args.event };
    }
    // XState leaves its loop of eventless transitions at the first that changes nothing.
    if (edge.target === leaf && args === from) break;
    leaf = edge.target;
    hasMoved ||= leaf !== before?.leaf;
  }
  const isUnchanged = before && !hasMoved && args === given;
  return { snapshot: isUnchanged ? before : new FlatSnapshot(leaf as Leaf, args.context), effects };
}

/**
 * Steps a flattened chart to the states and effects that XState gives. XState works out exits, entries and several
 * snapshots anew for each event, which would take most of the time of a run on a large cloud.
 */
export function advance(snapshot: Snapshot, event: EventObject): Transition {
  // Only `start` and `advance` make the snapshots that come back here.
  const before = snapshot as FlatSnapshot;
  const { leaf, context } = before;
  const args = { context, event };
  const edge = firstOpen(leaf.edges.on.get(event.type) ?? leaf.edges.otherwise, args);
  return follow(edge ?? { guard: undefined, actions: [], target: leaf }, args, before);
}

interface FlatMachine {
  start(input: unknown): Transition;
}

const known = new WeakMap<AnyStateMachine, FlatMachine>();

/** The kernel's one way to step a machine. Throws for a chart that uses more of XState than this file mirrors. */
export function flatMachine(machine: AnyStateMachine): FlatMachine {
  let flat = known.get(machine);
  if (!flat) {
    const first = flatten(machine);
    const given = machine.config.context;
    flat = {
      start(input) {
        const context = typeof given === 'function' ? given({ input }) : { ...given };
        return follow(first, { context, event: { type: 'xstate.init', input } as EventObject });
      },
    };
    known.set(machine, flat);
  }
  return flat;
}
