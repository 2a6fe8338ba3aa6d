// What a client is given to do, and its role. Only a scenario with a drain or a `parallelism` has a client.

import { send } from '../../src/kernel/effects.ts';
import { type Address, Resident } from '../../src/kernel/roles.ts';
import type { Request } from '../../src/kernel/system.ts';
import type { Drain, MoveVerb } from '../copies.ts';
import { ticketAt } from '../roles.ts';

/** One request, and what the client waits for after it. */
export interface Errand {
  readonly request: Request;
  readonly verb: string;
  /** Those that must settle. A request about a host has none, and is over once it has arrived. */
  readonly servers: readonly string[];
  /** A drain is over once the host's servers are listed, and their moves then take its place in the queue. */
  readonly drains?: Drain;
  /** It is a drain's cold migration, which keeps its place until it has been confirmed. */
  readonly isToBeConfirmed?: true;
}

export interface Plan {
  readonly errands: readonly Errand[];
  /** `null` for no limit. */
  readonly parallelism: number | null;
}

/** How a request has ended for one of its servers. */
interface Ending {
  /** The label of the request. */
  readonly label: string;
  readonly server: string | null;
  /** `null` if the request was refused. */
  readonly status: string | null;
}

export type ClientEvent =
  | ({ readonly type: 'start' } & Plan)
  | ({ readonly type: 'settled' } & Ending)
  | { readonly type: 'found'; readonly label: string; readonly moves: readonly Errand[] };

/** It may be left waiting at rest, like a real one. What is wrong then is its server, which the properties judge. */
export const CLIENT = new Resident('client', {
  durable: true,
  types: {} as { state: 'idle' | 'sending' | 'waiting'; context: object; event: ClientEvent; replies: object },
});

export const clientAt = (name: string): Address<typeof CLIENT> => CLIENT.at('client', name);

export function moveErrand(verb: MoveVerb, server: string): Errand {
  const label = `${verb} ${server}`;
  const request = { label, thread: label, effect: send(ticketAt(server), { type: 'move', request: { verb } }) };
  return { request, verb, servers: [server], ...(verb === 'migrate' && { isToBeConfirmed: true }) };
}
