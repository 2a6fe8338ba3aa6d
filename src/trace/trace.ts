import type { Choice } from '../kernel/choice.ts';
import type { CellUsage } from '../nova/views.ts';
import type { Scenario } from '../scenario/types.ts';
import type { DriverFault, HostOutcome, Outcome, ServerOutcome } from './outcome.ts';

export const TRACE_FORMAT = 2;

export interface Sentence {
  readonly text: string;
  readonly weight: 'routine' | 'context' | 'notable';
}

export interface Weighing {
  readonly weight: number;
  /** What each weigher added. */
  readonly contributions: readonly (readonly [weigher: string, amount: number])[];
}

/**
 * What became of a host in a decision. `earlier` means in the round for an earlier server of the request, `cause` is why
 * Placement left it out, and `unasked` is why nothing judged it.
 */
export type Verdict =
  | Weighing
  | { readonly weight: number; readonly downTo: number }
  | { readonly rejectedBy: string; readonly earlier?: boolean }
  | { readonly cause: string }
  | { readonly unasked: string };

/** `hosts` has their places in the scenario, counted from 1, such as "13-20,25". */
export type HostGroup = { readonly hosts: string } & Verdict;

/** One round of filtering and weighing, as the worker saw it. Its lists name the first hosts, and `more` has the others. */
export interface Decision {
  readonly server: string;
  readonly worker: string;
  /** How many hosts went into the filters. */
  readonly considered: number;
  /** Best first. The chosen host is always among them, except in format 1. */
  readonly passed: readonly ({ readonly host: string } & Weighing)[];
  readonly rejected: readonly { readonly host: string; readonly rejectedBy: string }[];
  /** The hosts that Placement did not offer: how many, and the first of them, each with words such as "is disabled". */
  readonly leftOut?: {
    readonly count: number;
    readonly hosts: readonly { readonly host: string; readonly cause: string }[];
  };
  readonly more?: readonly HostGroup[];
  /** The host that came of it, or `null` if none was left. Format 1 lacks this, as does a decision that was cut off. */
  readonly chosen?: string | null;
  readonly alternates?: readonly string[];
  /** The hosts that were picked and could not be had, in order. */
  readonly skipped?: readonly { readonly host: string; readonly cause: string }[];
  /** Set on the ranking that follows the last choice of a request for several servers. It chooses no host. */
  readonly forAlternates?: boolean;
  /** Why Placement gave no answer at all. */
  readonly queryFailed?: string;
}

export interface TracedCell {
  /** Those that are in the cell, running or stopped. */
  readonly guests: readonly { readonly server: string; readonly pins: readonly number[] }[];
  /** What they take. */
  readonly used: CellUsage;
  /** What the host's resource tracker believes to be taken. */
  readonly tracked: CellUsage;
}

/** `cells` and `devices` are there if the host has any, and the other optional keys when a move gives them something to say. */
export interface TracedHost extends HostOutcome {
  readonly name: string;
  readonly guests: readonly string[];
  /** Those of the guests that are not running. */
  readonly stopped?: readonly string[];
  /** The servers whose migrations hold a part of what is allocated. */
  readonly heldForMoves?: readonly string[];
  /** The state of its service, unless that is up. */
  readonly life?: 'down' | 'starting' | 'restarting';
  /** The servers about which messages wait in its queue. */
  readonly queuedFor?: readonly string[];
  readonly cells?: readonly TracedCell[];
  /** How many of each pool the guests take, and how many the tracker counts. */
  readonly devices?: readonly { readonly alias: string; readonly used: number; readonly tracked: number }[];
}

/** What the choice of the same number did. Steps count from 1. */
export interface TraceEvent {
  /** The process that took the step: `outside` for a request, a rest, a fault or a lost message. */
  readonly process: string;
  /** The step that sent the message, or asked for the grant, timer or pick. */
  readonly sentAt?: number;
  /** On the virtual clock, in a timed run. */
  readonly timeMs?: number;
  /** Set if the first violation depends on this step. */
  readonly causal?: boolean;
  readonly says?: readonly Sentence[];
  /** The servers that `says` speaks of. */
  readonly about?: readonly string[];
  /** The new state of each that changed. The first step lists all there are. */
  readonly servers?: readonly (ServerOutcome & { readonly name: string })[];
  readonly hosts?: readonly TracedHost[];
  readonly decisions?: readonly Decision[];
  /** The hosts that a scheduler answered with. Format 1 lacks this. */
  readonly chosen?: readonly { readonly server: string; readonly host: string }[];
}

export interface TraceViolation {
  readonly property: string;
  readonly message: string;
  readonly step: number;
}

/** What experiments on a run showed about its first violation. */
export interface Diagnosis {
  /** Whether the property held in a search of the unshrunk scenario with its requests in turn, as listed. */
  readonly needsRace: boolean;
  /** If it did, how far that search went, and whether the requests violate it in turn in some other order. */
  readonly inTurn?: { readonly complete: boolean; readonly runs: number; readonly otherOrder: boolean };
  /** False if no race is told, and this run's requests do not overlap or also violate it in turn, in some order. */
  readonly needsOverlap?: boolean;
  /** Pairs of steps that, taken the other way round, made the violation go away. */
  readonly races: readonly { readonly first: number; readonly second: number; readonly staleRead: boolean }[];
  /** Values of a quirk, or of a `section.option`, that made it go away. */
  readonly cures: readonly { readonly setting: string; readonly value: string | boolean }[];
  /** With moves, where no one of those does: values that made it go away together. */
  readonly jointCure?: Diagnosis['cures'];
  readonly otherRaces?: readonly OtherRace[];
  /** With moves, for each of those settings. */
  readonly turningPoints?: readonly TurningPoint[];
  /** Options with whose `other` value, in place of `value`, the violation went away. Both are as `--set` takes them. */
  readonly dependsOn?: readonly { readonly option: string; readonly value: string; readonly other: string }[];
}

/** The first step that goes otherwise with a cure. */
export interface TurningPoint {
  readonly setting: string;
  readonly step: number;
  /** What its thread then does that is new. Without this, the cure leaves something out. */
  readonly does?: string;
}

/** Another run of the scenario, which violates the property with a cure in place. */
export interface OtherRace {
  /** The settings of that cure. */
  readonly despite: readonly string[];
  /** What cures the other run, taken together. It is empty if nothing does. */
  readonly cure: Diagnosis['cures'];
}

/** The plugins that a run was made with. A trace only names them, and never loads them. */
export interface PluginsUsed {
  readonly files: readonly string[];
  /** How many were given as objects, if any. */
  readonly objects?: number;
  readonly filters: readonly string[];
  readonly weighers: readonly string[];
  readonly properties: readonly string[];
  /** Such as `admit` or `lateChecks.NAME`, if there were any. */
  readonly hooks?: readonly string[];
  /** The release or interpreter that ran Python's classes, if there were any. */
  readonly python?: string;
}

/** Where Nova first did otherwise than the model. Steps count from 1. */
export interface NovaDifference {
  readonly step: number;
  readonly model: string;
  readonly nova: string;
}

/** How the steps of a run differ from those that its scenario calls for, as in a live cloud or a simulation. */
export interface StepOptions {
  /** How often a real driver may fail. */
  readonly driverErrors?: number;
  /** Servers whose saves are separate steps, although nothing in the scenario can come between them. */
  readonly interruptible?: readonly string[];
  /** Each build ends with its last message, and never in a step of its own. */
  readonly buildsEndAtOnce?: boolean;
  /** A delete may find its server gone, although no step of the scenario has two of one server. */
  readonly deletesOverlap?: boolean;
  /** Hosts that send the schedulers the list of their servers, each within a step of the scenario, counted from 0. */
  readonly syncs?: readonly { readonly phase: number; readonly host: string }[];
  /** Hosts that are unknown until a step enables or disables them. */
  readonly addedHosts?: readonly string[];
  /** By id, such as `web@2`, the name of each server that took it over from an earlier one. Only outcomes use these. */
  readonly names?: Readonly<Record<string, string>>;
  /** By id, what the driver said of each server that is in ERROR. */
  readonly driverFaults?: Readonly<Record<string, DriverFault>>;
}

/** One run: enough to replay it, and to show it without running anything. It is plain JSON. */
export interface Trace {
  /** Format 1 differs only in that its scheduler caches are cold, and it does not record its `options`. */
  readonly format: 1 | typeof TRACE_FORMAT;
  readonly scenario: Scenario;
  readonly options?: StepOptions;
  /** How many earlier steps a bounded record has lost. Step 1 then stands for them all, and nothing can replay the run. */
  readonly dropped?: number;
  readonly plugins?: PluginsUsed;
  /** The version of the Nova that was steered through the model's choices. The violations and the outcome are its. */
  readonly nova?: string;
  /** From this step on, the events are the model's alone. */
  readonly nova_difference?: NovaDifference;
  /** Those that were checked. */
  readonly properties: readonly string[];
  readonly violations: readonly TraceViolation[];
  readonly diagnosis?: Diagnosis;
  /** Whether the run went on to its end. */
  readonly finished: boolean;
  /** Set by the REPL, which opens its own traces where they were saved instead of at the violation. */
  readonly opensAtEnd?: boolean;
  readonly outcome: Outcome;
  readonly choices: readonly Choice[];
  readonly events: readonly TraceEvent[];
}
