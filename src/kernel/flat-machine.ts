import type { AnyMachineSnapshot, AnyStateMachine, AnyStateNode, EventObject, StateValue } from 'xstate';
import type { Transition } from './actor-runtime.ts';
import type { Effect } from './effects.ts';
import { type Args, type Edge, type Edges, type FlatChart, flatten } from './flat.ts';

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
    const effects: Effect[] = [];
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

const known = new WeakMap<AnyStateMachine, FlatMachine | null>();

/** `null` for a machine that only XState can step. */
export function asFlat(machine: AnyStateMachine): FlatMachine | null {
  let flat = known.get(machine);
  if (flat === undefined) {
    const chart = flatten(machine);
    flat = chart && new FlatMachine(machine, chart);
    known.set(machine, flat);
  }
  return flat;
}
