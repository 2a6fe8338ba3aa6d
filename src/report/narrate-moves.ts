import { type Columns, type Migration, numberOfMigration, serverOfMigration } from '../../actors/copies.ts';
import { type Deployment, groupOf } from '../../actors/deployment.ts';
import type { OnHost } from '../../actors/messages.ts';
import type { MoveFact } from '../../actors/move-facts.ts';
import { CONFIRM, REALLOCATE } from '../../actors/move-roles.ts';
import { listed } from '../base/words.ts';
import { isVerb } from '../scenario/verbs.ts';
import type { Sentence } from '../trace/trace.ts';
import type { Doer } from './doer.ts';
import { fitText, joined } from './hardware-text.ts';
import { context, notable, routine } from './sentences.ts';

type Tellers = { readonly [F in MoveFact as F['type']]: (fact: F, env: Deployment, doer: Doer) => Sentence };

const NOUNS: Readonly<Record<string, string>> = {
  migrate: 'cold migration',
  migration: 'cold migration',
  live_migrate: 'live migration',
  'live-migration': 'live migration',
  evacuate: 'evacuation',
};

const nounOf = (word: string): string => NOUNS[word] ?? word;

/** Two requests may race on one server and one host, so a deed is told with the request that it is part of. */
export function by({ name, verb, role }: Doer): string {
  if (verb === 'delete' && role === CONFIRM.name) return `in the confirm with which the delete begins, ${name}`;
  if (verb === 'up' || verb === 'restart') return `as it starts, ${name}`;
  return verb !== undefined && isVerb(verb) ? `in the ${nounOf(verb)}, ${name}` : name;
}

function columnsText({ state, task, host }: Partial<Columns>): string[] {
  return [
    ...(state === undefined ? [] : [`the state ${state === 'terminated' ? 'deleted' : state}`]),
    ...(task === undefined ? [] : [task === null ? 'no task' : `the task ${task}`]),
    ...(host === undefined ? [] : [host === null ? 'no host' : `the host ${host}`]),
  ];
}

/** A release that is only a part of a rewrite, or whose consumer is a migration. Any other is not told here. */
export function toldRelease({ server, host }: OnHost, env: Deployment, { role }: Doer): Sentence | undefined {
  const holder = env.servers.has(server) ? server : `${serverOfMigration(server)}'s migration`;
  if (role === REALLOCATE.name) return routine(`Placement rewrites what ${holder} holds on ${host}`);
  return holder === server ? undefined : context(`Placement drops the allocation that ${holder} holds on ${host}`);
}

/** A request can pick up the record of another. */
function whichRecord({ name, type }: Migration, { verb = '' }: Doer): string {
  const isForeign = ['live_migrate', 'evacuate'].includes(verb) && nounOf(verb) !== nounOf(type);
  if (isForeign) return ` (that of its ${nounOf(type)})`;
  const number = numberOfMigration(name);
  return number === 1 ? '' : ` (its record no. ${number})`;
}

export const MOVE_TELLERS: Tellers = {
  moveRequested: ({ verb, server }) => routine(`the API receives the ${nounOf(verb)} of ${server}`),
  moveAccepted: ({ verb, server }) => notable(`the API accepts the ${nounOf(verb)} of ${server}`),
  requestRefused: ({ verb, server, error }) =>
    notable(`the API refuses the ${nounOf(verb)} of ${server} with ${error}`),
  rowRead: ({ server, found }, _, doer) =>
    found
      ? routine(`${by(doer)} reads ${server}, which has ${joined(columnsText(found))}`)
      : context(`${by(doer)} finds that ${server} is gone`),
  rowUpdated({ server, columns, flavor, cells, overwrote, dropsContext }, { hasCells }, doer) {
    const changes = [
      ...columnsText(columns),
      ...(cells ? [`its place as ${fitText(cells)}`] : []),
      ...(flavor === null ? [] : [`the flavor ${flavor}`]),
    ];
    if (changes.length === 0 && dropsContext && hasCells)
      return context(`${by(doer)} deletes ${server}'s migration context, which lists its old and new pins`);
    if (changes.length === 0) return routine(`${by(doer)} saves the details of ${server}'s move`);
    const text = `${by(doer)} saves ${server} with ${joined(changes)}`;
    if (overwrote !== null) return notable(`${text}, which overwrites the task ${overwrote}`);
    if (columns.state !== undefined || columns.host !== undefined || cells) return notable(text);
    return columns.task === null || flavor !== null ? context(text) : routine(text);
  },
  updateRefused({ server, error, task }, _, doer) {
    const why =
      { InstanceNotFound: 'is gone', InstanceUpdateConflict: 'has changed since it was read' }[error] ??
      `has ${joined(columnsText({ task }))} by now`;
    return notable(`${by(doer)} fails to save ${server}, which ${why}`);
  },
  faultRecorded: ({ server, error }, _, doer) => context(`${by(doer)} gives ${server} the fault ${error}`),
  deleteDeferred: ({ server }) => notable(`the API leaves the delete of ${server} for the end of its move`),
  migrationCreated: ({ server, migration }, _, doer) =>
    routine(`${by(doer)} creates a migration record for ${server}${whichRecord(migration, doer)}`),
  migrationSaved({ server, migration }, _, doer) {
    const { status, dest, nodes } = migration;
    const namesHost = nodes === 'both' && (status === 'pre-migrating' || status === 'accepted');
    if (namesHost)
      return context(
        `${by(doer)} records ${dest === doer.name ? 'itself' : dest} as the destination of ${server}'s migration`,
      );
    const isRoutine = ['queued', 'preparing', 'running', 'migrating', 'post-migrating'].includes(status);
    return (isRoutine ? routine : context)(
      `${by(doer)} marks ${server}'s migration as ${status}${whichRecord(migration, doer)}`,
    );
  },
  migrationSought: ({ server, status, found }, _, doer) =>
    routine(`${by(doer)} finds that ${server} has ${found ? 'a' : 'no'} migration that is ${status}`),
  serversRead: ({ servers }, _, doer) =>
    context(`${by(doer)} reads the rows of its servers, and finds ${listed(servers) || 'none'}`),
  migrationsRead: ({ servers }, _, doer) =>
    context(
      `${by(doer)} reads its migrations, and finds ${servers.length > 0 ? `those of ${listed(servers)}` : 'none'}`,
    ),
  evacuationsRead: ({ host, servers }) =>
    context(
      `${host} reads the evacuations from it, and finds ${servers.length > 0 ? `those of ${listed(servers)}` : 'none'}`,
    ),
  membersRead: ({ server, host, among, others }, env) =>
    context(
      `for ${server}, ${host} looks for members of ${groupOf(env, server)?.name} among its ${among === 'rows' ? 'servers' : 'migrations'}, and finds ${others.length > 0 ? listed(others) : 'none'}`,
    ),
  serviceRead: ({ host, isUp }, _, doer) =>
    (isUp ? routine : context)(`${by(doer)} sees that ${host} is ${isUp ? 'up' : 'down'}`),
  allocationsRewritten({ server, how, hosts, conflicted }, _, doer) {
    const on = listed(hosts);
    const deeds = {
      swap: `give ${server}'s allocation on ${on} to its migration`,
      restore: `give the allocation on ${on} back to ${server}`,
      drop: `delete the allocation that ${server}'s migration holds on ${on}`,
      trim: `take ${on} out of ${server}'s allocation`,
    };
    if (conflicted) return notable(`Placement refuses to ${deeds[how]}, as that has changed since it was read`);
    return context(`${by(doer)} has Placement ${deeds[how]}`);
  },
  hostTried: ({ server, host }) => routine(`${host} is asked to take ${server}`),
  moveClaimed: ({ server, host }) => context(`${host} claims room for ${server}`),
  moveClaimDropped: ({ server, host }) => context(`${host} subtracts ${server} from its usage`),
  guestStarted: ({ server, host }) => notable(`${host} starts the guest of ${server}`),
  guestStopped: ({ server, host }) => routine(`${host} stops the guest of ${server}`),
  guestFailed: ({ server, host }) => notable(`${host} fails to start the guest of ${server}`),
  guestMissed: ({ server }, _, doer) => notable(`${by(doer)} fails, as it has no guest of ${server}`),
  guestInTheWay: ({ server }, _, doer) => notable(`${by(doer)} fails, as it has a guest of ${server} already`),
  // The API's refusal is told with its exception.
  objected: ({ error }, _, doer) => (doer.name === 'the API' ? routine : context)(`${by(doer)} gives up with ${error}`),
  cleanupFailed: ({ server, host }) => notable(`${host} fails to clean up after ${server}`),
  guestHandedOver: ({ server, host, to }) => notable(`the guest of ${server} moves from ${host} to ${to}`),
  hostChanged({ host, to }) {
    const deeds = {
      down: 'goes down',
      starting: 'begins to start',
      restarting: 'restarts',
      up: 'is up, and takes its messages',
    };
    return notable(`${host} ${deeds[to]}`);
  },
  castHeld: ({ server, host }) => notable(`a message about ${server} stays in the queue of ${host}, which is not up`),
};
