// A plugin's late checks. Together they are one read, and a failure is handled like that of Nova's own check.

import { ask, type Call, Procedure, type Timeout } from '../../src/kernel/effects.ts';
import { RETURNED, type Result, raised } from '../copies.ts';
import { violationIn } from '../database/groups.ts';
import { HOST_OF } from '../database/tables.ts';
import { type CloudStore, type CloudView, DATABASE, type Deployment, groupOf } from '../deployment.ts';
import { note } from '../facts.ts';
import { GROUP_CHECK } from '../hook-calls.ts';
import type { OnHost } from '../messages.ts';
import { hostNow, requestNow, type Sizes } from './views.ts';

type Arrival = OnHost & Sizes;

const namesFor = (env: Deployment, server: string): string[] =>
  [...env.hooks.lateChecks.keys()].filter((name) => name !== GROUP_CHECK || groupOf(env, server) !== undefined);

export const hasOwnChecks = (env: Deployment, server: string): boolean =>
  env.hooks.lateChecks.size > 0 && namesFor(env, server).length > 0;

/** Each check that is made, with its answer. They stop at the first that fails. */
export function* ownVerdicts(
  view: CloudView,
  arrival: Arrival,
  skipped?: string,
): Generator<readonly [name: string, passed: boolean]> {
  const { server } = arrival;
  for (const name of namesFor(view.env, server).filter((each) => each !== skipped)) {
    const passed = view.env.hooks.lateChecks.get(name)?.(
      hostNow(view, arrival.host),
      requestNow(view, server, arrival),
      view,
    );
    yield [name, passed === true];
    if (!passed) return;
  }
}

const runChecks = new Procedure('ownChecks', DATABASE, (store: CloudStore, arrival: Arrival): Result => {
  const { server, host } = arrival;
  const group = groupOf(store.env, server);
  const others = [...store.env.servers.values()].flatMap(({ name, group: theirs }) => {
    const where = name !== server && (!group || theirs === group) ? store.get(HOST_OF, name) : null;
    return where === null ? [] : { server: name, host: where };
  });
  for (const [name, passed] of ownVerdicts(store, arrival)) {
    store.emit(note({ type: 'ownCheckMade', server, host, name, passed, others }));
    if (!passed) return raised(violationIn(store.env));
  }
  return RETURNED;
});

export const checkOwn = (arrival: Arrival): Call<Result | Timeout> => ask(runChecks, arrival);
