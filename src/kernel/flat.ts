import type {
  AnyMachineSnapshot,
  AnyStateMachine,
  AnyStateNode,
  AnyTransitionDefinition,
  EventObject,
  StateValue,
} from 'xstate';
import type { AnyEffect } from './effects.ts';

export interface Transition {
  readonly snapshot: AnyMachineSnapshot;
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
  readonly target: AnyStateNode;
}

/** In each list, a state's own edges come before those of its ancestors. */
interface Edges {
  readonly on: ReadonlyMap<string, readonly Edge[]>;
  readonly otherwise: readonly Edge[];
  readonly always: readonly Edge[];
}

interface FlatChart {
  readonly first: Edge;
  readonly leaves: ReadonlyMap<AnyStateNode, Edges>;
}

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
function descend(node: AnyStateNode, actions: readonly unknown[]): Omit<Edge, 'guard'> {
  if (node.type !== 'compound') return { target: node, actions: actions.map((each) => actionOf(node.machine, each)) };
  const [child] = node.initial.target;
  need(child?.parent === node, node, 'an initial state that is not its child');
  return descend(child, [...actions, ...node.initial.actions, ...child.entry]);
}

function edgeOf(leaf: AnyStateNode, { source, target, guard, actions, reenter }: AnyTransitionDefinition): Edge {
  const [to, another] = target ?? [];
  if (!to) return { guard: guardOf(leaf.machine, guard), ...descend(leaf, actions) };
  const isInside = !reenter && lineage(to).includes(source);
  const domain = isInside ? source : lineage(source.parent).find((node) => lineage(to.parent).includes(node));
  need(domain && !another, source, 'a transition with several targets, or out of the chart');
  const exits = lineage(leaf, domain).flatMap((node) => node.exit);
  const entered = lineage(to, domain).reverse();
  // Whether XState runs an initial transition's actions on a state that was never left is not worth mirroring.
  need(to !== domain || to === leaf, source, 'a transition to itself without "reenter"');
  const entries = entered.flatMap((node) => node.entry);
  return { guard: guardOf(leaf.machine, guard), ...descend(to, [...exits, ...actions, ...entries]) };
}

function edgesOf(leaf: AnyStateNode): Edges {
  const owners = lineage(leaf);
  const gather = (listed: (owner: AnyStateNode) => readonly AnyTransitionDefinition[] | undefined): Edge[] =>
    owners.flatMap((owner) => (listed(owner) ?? []).map((each) => edgeOf(leaf, each)));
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
    always: gather(({ always }) => always),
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

/** Works out each transition's exits and entries in advance. */
function flatten({ root }: AnyStateMachine): FlatChart {
  need(root.type === 'compound' && root.exit.length === 0, root, 'no states, or an exit action of its own');
  const leaves = new Map(leavesUnder(root).map((leaf) => [leaf, edgesOf(leaf)]));
  return { first: { guard: undefined, ...descend(root, root.entry) }, leaves };
}

interface Leaf extends Edges {
  readonly node: AnyStateNode;
  /** XState's own snapshot of this state, which lacks only a context. */
  readonly template: AnyMachineSnapshot;
}

function firstOpen(edges: readonly Edge[], args: Args): Edge | undefined {
  for (const edge of edges) if (!edge.guard || edge.guard(args)) return edge;
  return undefined;
}

function valueAt([key = '', ...deeper]: readonly string[]): StateValue {
  return deeper.length === 0 ? key : { [key]: valueAt(deeper) };
}

/**
 * Steps a flattened chart to the snapshots and effects that XState gives. XState works out exits, entries and several
 * snapshots anew for each event, which takes half the time of a run on a large cloud.
 */
class FlatMachine {
  readonly #machine: AnyStateMachine;
  readonly #first: Edge;
  /** By node, and by the value that all snapshots of the leaf share. */
  readonly #leaves = new Map<AnyStateNode | StateValue, Leaf>();

  constructor(machine: AnyStateMachine, { first, leaves }: FlatChart) {
    this.#machine = machine;
    this.#first = first;
    for (const [node, edges] of leaves) {
      const template = machine.resolveState({ value: valueAt(node.path), context: {} });
      const leaf = { ...edges, node, template };
      this.#leaves.set(node, leaf).set(template.value, leaf);
    }
  }

  start(input: unknown): Transition {
    const given = this.#machine.config.context;
    const context = { ...(typeof given === 'function' ? given({ input }) : given) };
    const event = { type: 'xstate.init', input };
    return this.#follow(this.#first, { context, event });
  }

  /** `snapshot` must be one that this gave. */
  advance(snapshot: AnyMachineSnapshot, event: EventObject): Transition {
    const args = { context: snapshot.context, event };
    const { on, otherwise, node } = this.#leaves.get(snapshot.value) as Leaf;
    const edge = firstOpen(on.get(event.type) ?? otherwise, args) ?? { guard: undefined, actions: [], target: node };
    return this.#follow(edge, args, snapshot);
  }

  #follow(first: Edge, given: Args, before?: AnyMachineSnapshot): Transition {
    const effects: AnyEffect[] = [];
    let args = given;
    let leaf: Leaf | undefined;
    let hasMoved = false;
    for (let edge: Edge | undefined = first; edge; ) {
      const from = args;
      for (const action of edge.actions) {
        const context = action(args, effects);
        if (context !== args.context) args = { context, event: args.event };
      }
      // XState leaves its loop of eventless transitions at the first that changes nothing.
      if (edge.target === leaf?.node && args === from) break;
      leaf = this.#leaves.get(edge.target) as Leaf;
      hasMoved ||= leaf.template.value !== before?.value;
      edge = leaf.node.type === 'final' ? undefined : firstOpen(leaf.always, args);
    }
    if (before && !hasMoved && args === given) return { snapshot: before, effects };
    return { snapshot: { ...(leaf as Leaf).template, context: args.context }, effects };
  }
}

const known = new WeakMap<AnyStateMachine, FlatMachine>();

/** The kernel's one way to step a machine. Throws for a chart that uses more of XState than this file mirrors. */
export function flatMachine(machine: AnyStateMachine): FlatMachine {
  let flat = known.get(machine);
  if (!flat) {
    flat = new FlatMachine(machine, flatten(machine));
    known.set(machine, flat);
  }
  return flat;
}
