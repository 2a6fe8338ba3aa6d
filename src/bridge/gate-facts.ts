// What happens at a gate that no state of Nova's shows, as the facts that monitors observe.

import type { MoveRequest } from '../../actors/copies.ts';
import { hostIn, isComputeProcess } from '../../actors/deployment.ts';
import type { CloudFact } from '../../actors/facts.ts';
import { MOVE_METHODS } from '../../actors/moves/gates.ts';
import { isMove, parseEntry } from '../scenario/requests.ts';
import type { RequestEntry } from '../scenario/types.ts';
import type { Mover } from './judge.ts';
import type { Gate, Order } from './protocol.ts';

/** What the thread at a gate is doing. */
interface Errand extends Mover {
  readonly isBuild: boolean;
  /** The request that the API is handling. */
  readonly request: RequestEntry | undefined;
}

const TRIES_HOST = [
  MOVE_METHODS.prepareResize,
  MOVE_METHODS.checkDestination,
  MOVE_METHODS.rebuild,
  MOVE_METHODS.respawn,
];

/** The host on which this gate makes a new guest, which fails if that host is broken. */
export function spawnsOn({ call, process, host }: Gate): string | undefined {
  return /^driver (spawn|finish_migration|live_migration)$/.test(call) ? (host ?? hostIn(process)) : undefined;
}

function factsOfMessage({ call, takers = [] }: Gate, { server, host }: Mover): CloudFact[] {
  if (call === 'rpc build_and_run_instance') return [{ type: 'buildStarted', server, host, attempt: 0 }];
  const isTry = TRIES_HOST.some((method) => call === `rpc ${method}`) && takers.some(isComputeProcess);
  return isTry ? [{ type: 'hostTried', server, host }] : [];
}

function factsOfDriver(gate: Gate, { fails, guest = false }: Order, { host, isBuild }: Errand): CloudFact[] {
  const where = { server: gate.server ?? '', host };
  if (gate.call === 'driver live_migration')
    return fails ? [] : [{ type: 'guestHandedOver', ...where, to: gate.host ?? '' }];
  if (spawnsOn(gate) === undefined && gate.call !== 'driver finish_revert_migration') return [];
  if (!isBuild) return [{ type: fails ? 'guestFailed' : 'guestStarted', ...where }];
  return [fails ? { type: 'spawnFailed', ...where, guestRemains: guest } : { type: 'spawned', ...where }];
}

export function factsOf(gate: Gate, order: Order, errand: Errand): CloudFact[] {
  const { call, server } = gate;
  if (order.fault) return [];
  if (call.startsWith('rpc ')) return factsOfMessage(gate, errand);
  if (call.startsWith('driver ')) return factsOfDriver(gate, order, errand);
  // No monitor asks for the exception's class.
  if (call === 'InstanceFault.create' && server) return [{ type: 'faultRecorded', server, error: '' }];
  if (call !== 'InstanceAction.action_start' || !errand.request || !isMove(errand.request)) return [];
  const { verb, target, details } = parseEntry(errand.request);
  return [
    { type: 'moveAccepted', server: target, ...(details as Partial<MoveRequest>), verb: verb as MoveRequest['verb'] },
  ];
}
