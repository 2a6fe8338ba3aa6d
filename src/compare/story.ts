import { isDeepStrictEqual } from 'node:util';
import { rerunning } from '../check/replay.ts';
import { compile, type Model } from '../cloud/compile.ts';
import type { Scenario } from '../scenario/types.ts';
import type { Work } from '../search/work.ts';
import { validated } from '../shrink/minimise.ts';
import type { Trace } from '../trace/trace.ts';

/** The keys whose change can be made to a smaller scenario too. */
const SETTINGS: readonly string[] = ['release', 'quirks', 'config', 'plugin_config', 'scheduler_cache', 'faults'];
const WITHOUT_EFFECT: readonly string[] = ['name', 'expect', 'plugins', 'latency', 'ignored'];

/** Shrinking may drop what the change acts on, such as a spare host, and leave a case that fails on either side. */
export function* showsChange(smaller: Trace, own: Model, other: Model): Work<boolean> {
  const keys = Object.keys({ ...own.scenario, ...other.scenario }) as (keyof Scenario)[];
  const changed = keys.filter(
    (key) => !WITHOUT_EFFECT.includes(key) && !isDeepStrictEqual(own.scenario[key], other.scenario[key]),
  );
  if (!changed.every((key) => SETTINGS.includes(key))) return true;
  const settings = Object.fromEntries(changed.map((key) => [key, other.scenario[key]]));
  const scenario = validated({ ...smaller.scenario, ...settings }, other);
  if (!scenario) return true;
  const { status } = yield* rerunning(compile(scenario, { ...other.options, properties: smaller.properties }), smaller);
  return status !== 'reproduced';
}
