import type { HostCell, Resources } from '../../nova/views.ts';
import type { Decision, Diagnosis, TraceEvent, TraceViolation } from '../../trace/trace.ts';

/** How much the diagram leaves unfolded. */
export type Detail = 'key' | 'narrated' | 'all';

export interface StepView extends Omit<TraceEvent, 'process' | 'says' | 'about' | 'decisions'> {
  /** Counts from 1. */
  readonly number: number;
  readonly lane: number;
  /** The least detail at which the step is unfolded. */
  readonly detail: Detail;
  /** Who does what. */
  readonly action: string;
  /** What came of it. */
  readonly says: readonly string[];
  /** The servers that it speaks of, or else those that its thread works for. */
  readonly about: readonly string[];
}

export interface DecisionView extends Decision {
  readonly step: number;
  /** The other servers of its request, which fail with it. */
  readonly alsoFails?: readonly string[];
}

/** How a server stands after the last step. */
export interface Ending {
  readonly name: string;
  readonly status: string;
  readonly host: string | null;
  /** Its fault, or else that its last move failed. */
  readonly cause: string | null;
  readonly failed: boolean;
  /** The step that left it so. */
  readonly since: number;
}

export interface Mark {
  readonly kind: 'violation' | 'race';
  readonly text: string;
}

/** What a host has beyond CPUs, memory and disk. */
export interface Equipment {
  readonly numa?: readonly HostCell[];
  /** By how much guests may overfill a cell. */
  readonly ratios: { readonly cpu: number; readonly ram: number };
  readonly classes: readonly (readonly [name: string, total: number])[];
  readonly devices: readonly (readonly [alias: string, total: number])[];
  readonly traits: readonly string[];
}

/** All that the page knows, worked out beforehand and embedded as JSON. */
export interface ViewModel {
  readonly title: string;
  readonly setting: string;
  readonly findings: readonly string[];
  readonly violations: readonly TraceViolation[];
  readonly races: Diagnosis['races'];
  /** By step, with a violation ahead of a race. */
  readonly marks: readonly (readonly [step: number, marks: readonly Mark[]])[];
  /** How many properties were checked. */
  readonly checked: number;
  readonly finished: boolean;
  readonly hasMoves: boolean;
  readonly opensAt: number;
  readonly lanes: readonly string[];
  readonly servers: readonly string[];
  readonly capacities: readonly (readonly [host: string, capacity: Resources])[];
  /** Plain hosts are left out. */
  readonly equipment: readonly (readonly [host: string, equipment: Equipment])[];
  readonly steps: readonly StepView[];
  readonly decisions: readonly DecisionView[];
  readonly endings: readonly Ending[];
}
