// The requests that may be made of Nova now. Those of a drain or a `parallelism` come as Nova's own state allows, by the
// rules of the model's client.

import { endOf, type Watch } from '../../actors/client/watching.ts';
import { SERVERS_ON } from '../../actors/database/tables.ts';
import type { CloudView } from '../../actors/deployment.ts';
import {
  drainMove,
  feasible,
  isBatch,
  isBoot,
  isDrain,
  membersOf,
  namesOf,
  serversMadeBy,
  serversNamedBy,
  verbOf,
} from '../scenario/requests.ts';
import type { Drain, Phase, RequestEntry } from '../scenario/types.ts';

interface Errand {
  readonly entry: RequestEntry;
  /** A drain's cold migration and its confirm share one place in flight. */
  readonly part?: 'migration' | 'confirm';
}

interface Flight extends Errand {
  /** Those that have not settled yet. */
  servers: readonly string[];
  hasArrived: boolean;
  answer: Watch['answer'];
}

interface Client {
  readonly parallelism: number;
  readonly queue: Errand[];
  readonly flights: Set<Flight>;
}

const hasLabel = ({ entry }: Errand, label: string): boolean => namesOf(entry).label === label;

export class Clients {
  /** The requests that have been sent, by a step or by a client, and have not been made. */
  waiting: readonly RequestEntry[] = [];
  readonly #view: CloudView;
  /** One that waits for a server outlasts its phase. */
  readonly #clients: Client[] = [];

  constructor(view: CloudView) {
    this.#view = view;
  }

  begin(phase: Phase): void {
    const members = membersOf(phase);
    this.waiting = [...this.waiting, ...members.flatMap((each) => (isBatch(each) ? [] : each))];
    for (const { parallel, parallelism } of members.filter(isBatch)) {
      const queue = feasible(parallel).map((entry) => ({ entry }));
      this.#clients.push({ parallelism, queue, flights: new Set() });
    }
    this.poll();
  }

  /** Whether it names a server whose boot a client has not sent, and may never send. */
  isHeldBack(entry: RequestEntry): boolean {
    const unsent = this.#clients.flatMap(({ queue }) => queue.flatMap((each) => serversMadeBy(each.entry)));
    return serversNamedBy(entry).some((server) => unsent.includes(server));
  }

  /** A drain lists its host's servers at this moment. */
  make(entry: RequestEntry): void {
    this.#withdraw(entry);
    const [client, flight] = this.#flights().find(([, each]) => each.entry === entry) ?? [];
    if (flight) flight.hasArrived = true;
    if (isDrain(entry)) {
      const queue = this.#movesOf(entry);
      if (client && flight) {
        client.flights.delete(flight);
        client.queue.unshift(...queue);
      } else this.#clients.push({ parallelism: entry.parallelism ?? Infinity, queue, flights: new Set() });
    }
    this.poll();
  }

  /**
   * Takes note that a client's request has arrived in the model, which makes it of Nova later. The model's client may
   * have heard of things in another order, and so have sent this one in place of another. The limit still holds.
   */
  arrive(label: string): RequestEntry | undefined {
    const unarrived = (): Flight | undefined =>
      this.#flights().find(([, each]) => !each.hasArrived && hasLabel(each, label))?.[1];
    if (!unarrived()) this.#bringForward(label);
    const flight = unarrived();
    if (flight) flight.hasArrived = true;
    this.poll();
    return flight?.entry;
  }

  /** Of like requests, the oldest that has no answer takes it. */
  answer(entry: RequestEntry, answer: Watch['answer']): void {
    const { label } = namesOf(entry);
    const own = this.#flights().flatMap(([, each]) => (each.hasArrived && hasLabel(each, label) ? each : []));
    const flight = own.find((each) => each.answer === null) ?? own.at(-1);
    if (flight) flight.answer = answer;
  }

  /** Ends the flights whose servers have settled, and sends what there is room for. */
  poll(): void {
    for (const [client, flight] of this.#flights()) if (flight.hasArrived) this.#look(client, flight);
    for (const { parallelism, queue, flights } of this.#clients) {
      for (const errand of queue.splice(0, parallelism - flights.size)) {
        const servers = [...serversMadeBy(errand.entry), ...serversNamedBy(errand.entry)];
        flights.add({ ...errand, servers, hasArrived: false, answer: null });
        this.waiting = [...this.waiting, errand.entry];
      }
    }
  }

  #flights(): (readonly [Client, Flight])[] {
    return this.#clients.flatMap((client) => [...client.flights].map((flight) => [client, flight] as const));
  }

  #withdraw(entry: RequestEntry): void {
    const index = this.waiting.indexOf(entry);
    this.waiting = this.waiting.filter((_, at) => at !== index);
  }

  #movesOf(drain: Drain): Errand[] {
    const part = drain.how === 'migrate' ? 'migration' : undefined;
    return this.#view.get(SERVERS_ON, drain.drain).map((server) => ({ entry: drainMove(drain, server), part }));
  }

  #look({ queue, flights }: Client, flight: Flight): void {
    const { entry, answer, part, servers } = flight;
    // The mirror cannot tell whether a boot has been answered.
    if (isDrain(entry) || (isBoot(entry) && answer === null)) return;
    const endings = servers.map((server) => endOf(this.#view, server, { verb: verbOf(entry), answer }));
    flight.servers = servers.filter((_, at) => endings[at] === undefined);
    if (flight.servers.length > 0) return;
    flights.delete(flight);
    if (part === 'migration' && endings[0] === 'VERIFY_RESIZE')
      queue.unshift({ entry: { confirm: servers[0] as string }, part: 'confirm' });
  }

  #bringForward(label: string): void {
    for (const { queue, flights } of this.#clients) {
      const index = queue.findIndex((each) => hasLabel(each, label));
      const other = [...flights].findLast(({ hasArrived, part }) => !hasArrived && part !== 'confirm');
      if (index < 0 || !other) continue;
      flights.delete(other);
      this.#withdraw(other.entry);
      queue.unshift(...queue.splice(index, 1), { entry: other.entry, part: other.part });
      this.poll();
      return;
    }
  }
}
