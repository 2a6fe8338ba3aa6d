// For each property, what a violation leaves behind for a test to see, in the model and as an assertion on Nova.

import { accountedOn, guestsOn } from '../../actors/compute/accounting.ts';
import { bootOf, type CloudView, groupOf } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import { rowOf, trackerAt } from '../../actors/roles.ts';
import { type Code, call, setOf, type Value } from './python.ts';

/** Each assertion, and the one that holds once the race is fixed. */
export const OPPOSITES = {
  assertEqual: 'assertNotEqual',
  assertNotEqual: 'assertEqual',
  assertIn: 'assertNotIn',
  assertNotIn: 'assertIn',
  assertGreater: 'assertLessEqual',
  assertTrue: 'assertFalse',
} as const;

export interface Symptom {
  readonly assertion: keyof typeof OPPOSITES;
  readonly operands: readonly Value[];
  /** Whether the assertion would pass on the model. */
  readonly shows: (view: CloudView) => boolean;
  /** The set-up without which Nova would keep no record of it. */
  readonly needs?: Code;
}

/** The step that violated the property, and the state after it. */
export interface Moment {
  readonly view: CloudView;
  readonly message: string;
  readonly facts: readonly CloudFact[];
}

export const servers = (view: CloudView): string[] => [...view.env.servers.keys()];
export const hosts = (view: CloudView): string[] => [...view.env.hosts.keys()];
export const guests = (view: CloudView, host: string): string[] => guestsOn(view, host).map(({ server }) => server);
export const consumers = (view: CloudView, host: string): string[] =>
  accountedOn(view, host).map(({ consumer }) => consumer);

const activeHosts = (view: CloudView, names: readonly string[]): (string | null)[] =>
  names.filter((name) => rowOf(view, name).status === 'ACTIVE').map((name) => rowOf(view, name).host);

/** Of the servers or hosts that a message might be about, the one that it names first. */
export function named(names: readonly string[], message: string): string {
  const placeOf = (name: string): number => ` ${message} `.replace(/[,;]? /g, ' ').indexOf(` ${name} `) >>> 0;
  return names.toSorted((a, b) => placeOf(a) - placeOf(b) || b.length - a.length)[0] as string;
}

function activated({ facts }: Moment): string | undefined {
  return facts.flatMap((fact) => (fact.type === 'activated' ? fact.server : []))[0];
}

export function fellowMembers(view: CloudView, server: string): string[] {
  return servers(view).filter((other) => groupOf(view.env, other)?.name === groupOf(view.env, server)?.name);
}

function allActive(view: CloudView, candidates: readonly string[]): Symptom {
  const names = candidates.filter((name) => rowOf(view, name).isBuilt);
  return {
    assertion: 'assertEqual',
    operands: [names.length, call('len', [call('self.active_hosts', names)])],
    shows: (now) => activeHosts(now, names).length === names.length,
  };
}

export function hasStatus(status: string, { view, message }: Moment): Symptom {
  const server = named(servers(view), message);
  return {
    assertion: 'assertEqual',
    operands: [status, call('self.status', [server])],
    shows: (now) => rowOf(now, server).status === status,
  };
}

/** A server that one of a host's two lists has, and the other lacks. */
function mismatch(helper: string, listed: typeof guests, lacking: typeof guests, { view, message }: Moment): Symptom {
  const extra = (now: CloudView, host: string): string[] =>
    listed(now, host).filter((server) => !lacking(now, host).includes(server));
  const host = named(hosts(view), message);
  const server = extra(view, host)[0] as string;
  return {
    assertion: 'assertIn',
    operands: [server, call(helper, [host])],
    shows: (now) => extra(now, host).includes(server),
  };
}

/** `undefined` if the step is not one that a test can point to. */
export type Reader = (moment: Moment) => Symptom | undefined;

export const SYMPTOMS: Readonly<Record<string, Reader>> = {
  capacity({ view, facts }) {
    const [host] = facts.flatMap((fact) => (fact.type === 'spawned' || fact.type === 'spawnFailed' ? fact.host : []));
    if (host === undefined) return undefined;
    const tooMany = guests(view, host);
    return {
      assertion: 'assertEqual',
      operands: [setOf(tooMany), call('self.guests', [host])],
      shows: (now) => guests(now, host).toSorted().join('\n') === tooMany.toSorted().join('\n'),
    };
  },
  'anti-affinity'(moment) {
    const server = activated(moment);
    if (server === undefined) return undefined;
    const members = fellowMembers(moment.view, server);
    const { host } = rowOf(moment.view, server);
    const most = groupOf(moment.view.env, server)?.max_server_per_host ?? 1;
    return {
      assertion: 'assertGreater',
      operands: [call(`${call('self.active_hosts', members).text}.count`, [host]), most],
      shows: (now) => activeHosts(now, members).filter((other) => other === host).length > most,
    };
  },
  affinity(moment) {
    const server = activated(moment);
    if (server === undefined) return undefined;
    const members = fellowMembers(moment.view, server);
    return {
      assertion: 'assertGreater',
      operands: [call('len', [call('set', [call('self.active_hosts', members)])]), 1],
      shows: (now) => new Set(activeHosts(now, members).filter((host) => host !== null)).size > 1,
    };
  },
  quota(moment) {
    const { view, message } = moment;
    const server = activated(moment);
    if (server === undefined) return undefined;
    if (message.startsWith('group ')) return allActive(view, fellowMembers(view, server));
    const projectOf = (name: string): string => bootOf(view.env, name).project_id;
    return allActive(
      view,
      servers(view).filter((other) => projectOf(other) === projectOf(server)),
    );
  },
  'single-guest'({ view, message }) {
    const server = named(servers(view), message);
    return {
      assertion: 'assertGreater',
      operands: [call('len', [call('self.running_hosts', [server])]), 1],
      shows: (now) => hosts(now).filter((host) => guests(now, host).includes(server)).length > 1,
    };
  },
  'host-blame'({ facts }) {
    const counted = facts.find((fact) => fact.type === 'failedBuildCounted');
    return (
      counted && {
        assertion: 'assertGreater',
        operands: [call('self.failed_builds', [counted.host]), counted.count - 1],
        shows: (now) => now.actor(trackerAt(counted.host)).context.failedBuilds === counted.count,
      }
    );
  },
  'no-stuck-build': (moment) => hasStatus('BUILD', moment),
  'fault-names-cause'({ view, message }) {
    const server = named(servers(view), message.slice(message.indexOf(' failed to spawn ')));
    return {
      assertion: 'assertNotIn',
      operands: [call('str', [call('SpawnError')]), call('self.fault', [server])],
      shows: (now) => rowOf(now, server).status === 'ERROR',
    };
  },
  'no-leaked-allocation'({ view, message }) {
    const server = named(servers(view), message);
    const leaks = (now: CloudView): string[] =>
      hosts(now).filter((host) => host !== rowOf(now, server).host && consumers(now, host).includes(server));
    const host = leaks(view)[0] as string;
    return {
      assertion: 'assertIn',
      operands: [host, call('self.leaked_allocations', [server])],
      shows: (now) => leaks(now).includes(host),
    };
  },
  'guests-accounted': (moment) => mismatch('self.guests_without_allocation', guests, consumers, moment),
  'no-stranded-capacity': (moment) => mismatch('self.allocations_without_guest', consumers, guests, moment),
  'stays-deleted'({ view, message }) {
    const server = named(servers(view), message);
    return {
      assertion: 'assertNotEqual',
      operands: ['DELETED', call('self.status', [server])],
      shows: (now) => rowOf(now, server).status !== 'DELETED',
    };
  },
  'no-needless-failure': (moment) => hasStatus('ERROR', moment),
  'soft-policy-honoured'({ view, message }) {
    const server = named(servers(view), message);
    const peers = fellowMembers(view, server);
    const spread = (now: CloudView): number => new Set(activeHosts(now, peers)).size;
    const seen = spread(view);
    return {
      assertion: 'assertEqual',
      operands: [seen, call('len', [call('set', [call('self.active_hosts', peers)])])],
      shows: (now) => spread(now) === seen,
    };
  },
};
