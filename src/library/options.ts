import { z } from 'zod';
import { parseDurationMs } from '../base/duration.ts';
import { InputError } from '../base/errors.ts';
import { unknownName } from '../base/suggest.ts';
import type { OpenOptions } from '../cloud/open.ts';
import type { Quirks } from '../nova/quirks.ts';
import { MOST_JOBS } from '../parallel/threads.ts';
import { aFunction } from '../plugins/load.ts';
import type { Plugin } from '../plugins/plugin.ts';
import { STRATEGIES, type StrategyName } from '../search/portfolio.ts';

/** What every function that takes a scenario or a trace accepts. */
export interface CommonOptions {
  /** Objects, or the paths of files. */
  readonly plugins?: readonly (Plugin | string)[];
  /**
   * Runs Python plugins, and imports dotted classes: `victoria`, `zed`, `2025.1`, or the path of a Python that has Nova.
   * By default it is `nova`, or else `python3`.
   */
  readonly python?: string;
  /** Replaces the scenario's: a name such as `zed`, a number such as `2024.1`, a Nova version, or `patched`. */
  readonly release?: string;
  /** Override the scenario's. */
  readonly quirks?: Partial<Quirks>;
  /** Drops the scenario's list of known violations. */
  readonly ignoreExpect?: boolean;
  /** Takes each warning about the input. By default they go to `process.emitWarning`. */
  readonly onWarning?: (warning: string) => void;
}

export interface NovaOptions extends CommonOptions {
  /** Runs on real Nova: `victoria`, `zed`, `2025.1`, or the path of a Python that has Nova. */
  readonly nova?: string;
}

export interface SearchOptions extends CommonOptions {
  /** By default as many as take a few seconds, which depends on the scenario's size alone. */
  readonly runs?: number;
  /** A duration such as `30s`. It bounds shrinking too. Without `runs`, the search goes on for as long as it allows. */
  readonly time?: string;
  /** 1 by default. */
  readonly seed?: number;
  readonly strategy?: StrategyName;
  /** Covers every interleaving instead of sampling. Of the options above, only `time` then counts. */
  readonly exhaustive?: boolean;
  /** Threads, 1 by default. To use more, plugins must be given as paths. */
  readonly jobs?: number;
}

export interface CheckOptions extends SearchOptions {
  /** Checks only these. By default: the invariants, the plugins' properties and any advisory that `expect` names. */
  readonly properties?: readonly string[];
  /** With `exhaustive`: covers only the orders with at most this many preemptions, which is no proof. */
  readonly preemptions?: number;
  /** A folder of races to run first, and to save new ones in. */
  readonly corpus?: string;
  /** The folder for shrunk traces, `.novarace` by default. `null` saves none. */
  readonly out?: string | null;
  /**
   * Makes the runs on real Nova: `victoria`, `zed`, `2025.1`, or the path of a Python that has Nova. `runs` then counts
   * the schedules after the corpus and the model's findings, 10 by default, and `jobs` the Novas.
   */
  readonly nova?: string;
}

/** What holds for one side of a comparison. Its plugins are added to those of both, and its other settings win. */
export interface SideOptions extends Pick<CommonOptions, 'plugins' | 'release' | 'quirks'> {
  /** Values by `section.option`, `latency.X`, `faults.X`, `scheduler_cache`, `burst` or `parallelism`. */
  readonly set?: Readonly<Record<string, string | number | boolean>>;
}

export interface CompareOptions extends SearchOptions, Pick<CheckOptions, 'out'> {
  /** Checks only these. By default both sides are checked for all that `check` would check on either. */
  readonly properties?: readonly string[];
  readonly before?: SideOptions;
  readonly after?: SideOptions;
}

export interface SimulateOptions extends CommonOptions, Pick<SearchOptions, 'runs' | 'seed' | 'jobs'> {
  /**
   * The values to compare, by `section.option`, `latency.X`, `faults.X`, `quirks.X`, `release`, `rate`, `burst`,
   * `parallelism` or `plugin`. A value of `plugin` is an object, `none`, a path, or paths joined by commas.
   */
  readonly vary?: Readonly<Record<string, readonly (string | number | boolean | Plugin)[]>>;
  /** Requests a second within a step. By default they arrive at once. */
  readonly rate?: number;
  /** Hosts that die, each as `host@time`, such as `h1@30s`. */
  readonly crashes?: readonly string[];
}

export interface RunOptions extends NovaOptions {
  /** 1 by default. */
  readonly seed?: number;
  /** Runs started actors on real timers, so the seed no longer decides the order. */
  readonly live?: boolean;
  /** A file to save the run's trace in. */
  readonly trace?: string;
}

const seed = z.int().min(0);
const nova = z.string().min(1);

const common = {
  plugins: z.array(z.unknown()),
  python: nova,
  release: z.coerce.string(),
  quirks: z.looseObject({}),
  ignoreExpect: z.boolean(),
  onWarning: aFunction,
};
const search = {
  ...common,
  seed,
  exhaustive: z.boolean(),
  jobs: z.int().min(1).max(MOST_JOBS),
  runs: z.int().min(1),
  time: z.string().refine((text) => parseDurationMs(text), 'expected a duration such as "30s"'),
  strategy: z.enum(Object.keys(STRATEGIES)),
};
const properties = z.array(z.string()).min(1, 'name at least one, or nothing would be checked');
const side = z
  .strictObject({
    plugins: common.plugins,
    release: common.release,
    quirks: common.quirks,
    set: z.record(z.string(), z.union([z.string(), z.number(), z.boolean()])),
  })
  .partial();

const OPTIONAL_CALLS = ['powerOff', 'powerOn', 'liveMigrate'];

/** A driver may have members of its own, but a call under another spelling would be passed over, and its guest destroyed. */
const misspeltCall = (given: unknown): string | undefined =>
  OPTIONAL_CALLS.flatMap((call) => {
    const spellings = [call.toLowerCase(), call.replace(/[A-Z]/, (letter) => `_${letter.toLowerCase()}`)];
    const members = Object(given) as object;
    const used = call in members ? undefined : spellings.find((each) => each in members);
    return used ? `it has ${used}, which must be named ${call}` : [];
  })[0];

const driver = z
  .unknown()
  .refine((given) => !misspeltCall(given), { error: ({ input }) => misspeltCall(input) })
  .pipe(
    z
      .object({
        spawn: aFunction,
        destroy: aFunction,
        powerOff: aFunction.optional(),
        powerOn: aFunction.optional(),
        liveMigrate: aFunction.optional(),
      })
      .refine(({ powerOff, powerOn }) => !powerOff === !powerOn, 'give both powerOff and powerOn, or neither'),
  );

const SHAPES = {
  loadScenario: common,
  replay: { ...common, nova },
  explore: common,
  rank: { plugins: common.plugins, python: nova, plugin_config: z.record(z.string(), z.looseObject({})) },
  outcomes: search,
  simulate: {
    ...common,
    seed,
    runs: search.runs,
    jobs: search.jobs,
    rate: z.number().positive(),
    crashes: z.array(z.string()),
    vary: z
      .object({
        plugin: z.array(z.union([z.string(), z.looseObject({})], 'expected a plugin, a path or "none"')).optional(),
      })
      .catchall(z.array(z.union([z.string(), z.number(), z.boolean()]))),
  },
  check: {
    ...search,
    properties,
    preemptions: z.int().min(0),
    corpus: z.string(),
    out: z.string().nullable(),
    nova,
  },
  compare: { ...search, properties, out: z.string().nullable(), before: side, after: side },
  run: { ...common, nova, seed, live: z.boolean(), trace: z.string() },
  startCloud: {
    ...common,
    seed,
    driver,
    driverTimeoutMs: z.number().positive(),
    keepSteps: z.union([z.int().min(0), z.literal(Infinity)], 'expected a whole number, 0 or more'),
    inspect: z.union([aFunction, z.object({ next: aFunction })], 'expected a function or an observer'),
  },
} satisfies Record<string, Record<string, z.ZodType>>;

/** These choose a model, or a way to run one. */
const NOT_ON_NOVA = ['release', 'quirks', 'live', 'trace', 'exhaustive', 'preemptions'];

/** A misspelt option would otherwise give a pass that checked something else. */
export function openOptionsFor(caller: keyof typeof SHAPES, options: NovaOptions): OpenOptions {
  if (typeof options !== 'object' || options === null)
    throw new InputError(`${caller}(): the options must be an object.`);
  const shape = new Map<string, z.ZodType>(Object.entries(SHAPES[caller]));
  for (const [name, value] of Object.entries(options)) {
    const schema = shape.get(name);
    if (!schema) throw new InputError(`${caller}(): ${unknownName('option', name, shape.keys())}`);
    const issue = schema.optional().safeParse(value).error?.issues[0];
    if (issue) throw new InputError(`${caller}(): ${[name, ...issue.path].join('.')}: ${issue.message}.`);
    if (options.nova !== undefined && value && NOT_ON_NOVA.includes(name))
      throw new InputError(`${caller}(): the option "${name}" cannot be used with "nova".`);
  }
  const { plugins, python, nova, release, ignoreExpect, quirks = {} } = options;
  return {
    plugins,
    python,
    nova,
    release,
    ignoreExpect,
    quirks: assignments(quirks),
  };
}

export function assignments(values: object = {}): string[] {
  return Object.entries(values).flatMap(([name, value]) => (value === undefined ? [] : `${name}=${value}`));
}

export function passOnWarnings(warnings: readonly string[], { onWarning }: CommonOptions): void {
  for (const warning of warnings) {
    if (onWarning) onWarning(warning);
    else process.emitWarning(warning, 'NovaraceWarning');
  }
}
