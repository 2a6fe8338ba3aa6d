// Finds what a scenario sets that Nova would act on and the model does not.

import { printable } from '../base/printable.ts';
import { assumptionsOf } from '../nova/assumptions.ts';
import { isIn } from '../nova/releases.ts';
import { rowsNaming } from '../nova/unmodelled.ts';
import type { Asked, Kind, UnmodelledRow } from '../nova/unmodelled-row.ts';
import { kindOf } from './ignored-config.ts';
import type { Path } from './problems.ts';
import { assignment, asWarnings, joined, type Owner, type Remark } from './remarks.ts';
import { hasMoves, requestsOf } from './requests.ts';
import { resolveSettings } from './resolve.ts';
import type { RequestEntry, Scenario } from './types.ts';
import { perKindOfUse, type Use, usesOf } from './uses.ts';

const IGNORED = ' is not modelled and is ignored.';

type Applies = (row: UnmodelledRow) => boolean;

const movesLive = (request: RequestEntry): boolean =>
  'live_migrate' in request || ('drain' in request && (request.how ?? 'live_migrate') === 'live_migrate');

function appliesIn(scenario: Scenario): Applies {
  const present = new Set([
    ...(scenario.ignored ?? []),
    // One of Nova's that is still in the list is a plugin's, which reads what it needs.
    ...resolveSettings(scenario).filter_scheduler.enabled_filters.filter((name) => !kindOf(name)),
    ...(hasMoves(scenario) ? ['moves'] : []),
    ...(scenario.steps.flatMap(requestsOf).some(movesLive) ? ['live migrations'] : []),
  ]);
  return (row) => isIn(scenario.release, row) && (row.needs === undefined || present.has(row.needs));
}

interface Found {
  readonly name: string;
  readonly opening: string;
  readonly rest: string;
}

const restOf = ({ cause }: UnmodelledRow): string => `${IGNORED} ${cause.replaceAll('`', '"')}`;

function foundAmong(kind: Kind, values: object, applies: Applies, context?: Omit<Asked, 'name'>): Found[] {
  return Object.entries(values).flatMap(([name, given]) => {
    const value = String(given ?? '');
    const counts = (row: UnmodelledRow): boolean =>
      applies(row) && (context ? row.asks?.(value, { ...context, name }) : row.sets?.(value)) !== false;
    const row = value.trim() === '' ? undefined : rowsNaming(kind, name).find(counts);
    return row
      ? {
          name,
          opening: `${row.opening ? `${row.opening} ` : ''}${kind} ${assignment(name, value)} of`,
          rest: restOf(row),
        }
      : [];
  });
}

const placed = (found: readonly Found[], path: Path, owner: Owner): Remark[] =>
  found.map(({ name, ...words }) => ({ ...words, path: [...path, name], owner }));

function* ofRequests(uses: readonly Use[], applies: Applies): Generator<Remark> {
  const foundFor = perKindOfUse(({ flavor, image_properties: image, volume = false }) => {
    const context = { flavor, specs: flavor.extra_specs, image, volume };
    return {
      specs: foundAmong('extra spec', flavor.extra_specs, applies, context),
      image: foundAmong('image property', image, applies, context),
    };
  });
  for (const use of uses) {
    const { specs, image } = foundFor(use);
    const { name } = use.flavor;
    const server: Owner = { kind: 'server', name: use.server };
    yield* placed(specs, ['flavors', name, 'extra_specs'], { kind: 'flavor', name });
    yield* placed(image, [...use.path, 'image_properties'], server);
    yield* placed(foundAmong('hint', use.hints, applies), [...use.path, 'scheduler_hints'], server);
  }
}

export function* ignoredIn(scenario: Scenario, uses = usesOf(scenario)): Generator<Remark> {
  const applies = appliesIn(scenario);
  for (const name of scenario.ignored ?? []) {
    const kind = kindOf(name);
    const row = kind && rowsNaming(kind, name).find(applies);
    if (row) yield { path: ['ignored', name], opening: `${kind} ${name}`, rest: restOf(row) };
  }
  for (const [name, { metadata = {} }] of Object.entries(scenario.aggregates)) {
    const found = foundAmong('aggregate key', metadata, applies);
    yield* placed(found, ['aggregates', name, 'metadata'], { kind: 'aggregate', name });
  }
  yield* ofRequests(uses, applies);
}

/** The options that are ignored, and that Nova would not act on either in this scenario. They bound no proof. */
export function* idleOptions(scenario: Scenario): Generator<Remark> {
  const applies = scenario.ignored && appliesIn(scenario);
  for (const name of scenario.ignored ?? []) {
    const rows = rowsNaming('option', name);
    if (applies && rows.length > 0 && !rows.some(applies)) {
      yield { path: ['ignored', name], opening: `option ${name}`, rest: IGNORED };
    }
  }
}

/** The warnings that follow a scenario into its traces and shards. */
export const ignoredCauses = (scenario: Scenario): string[] =>
  asWarnings(ignoredIn(scenario)).map(([, cause]) => printable(cause));

export const ignoredAssumptions = (scenario: Scenario): string[] =>
  joined(ignoredIn(scenario)).map(({ subject }) =>
    printable(`The ${subject} is not modelled, and is assumed to change nothing.`),
  );

/** All that a verdict on the scenario takes for granted, as sentences. */
export const assumptionsFor = (scenario: Scenario): string[] => [
  ...assumptionsOf(scenario.release),
  ...ignoredAssumptions(scenario),
];
