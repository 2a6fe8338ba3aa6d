// What a client learns by polling. Polls that find nothing new would make a run endless, so they are left out: the step
// that settles a server sends the answer to the first poll that would show it, and that may take any time to arrive.

import { all, type Effect, Procedure, perform, send, sendAtOnce } from '../../src/kernel/effects.ts';
import { Table } from '../../src/kernel/roles.ts';
import type { Happening } from '../../src/kernel/system.ts';
import type { Drain } from '../copies.ts';
import { SERVERS_ON } from '../database/tables.ts';
import { type CloudStore, type CloudView, DATABASE, type Deployment } from '../deployment.ts';
import { type CloudFact, factsOf, note } from '../facts.ts';
import { INSTANCE, rowOf, TICKET, ticketAt } from '../roles.ts';
import { CLIENT, clientAt, type Errand, moveErrand, type Plan } from './errands.ts';

export interface Watch {
  readonly client: string;
  readonly label: string;
  readonly verb: string;
  /** What the API has said to a move or a delete. Until then the server's state tells nothing. */
  readonly answer: 'accepted' | 'refused' | null;
}

/** By server, oldest first. */
export const WATCHES = new Table<readonly Watch[], Deployment>('watches', () => []);

/** The status in which a request that the API has accepted leaves its server, or `undefined` while it is under way. */
export function settledAs(view: CloudView, server: string, verb: string): string | undefined {
  const { status, task } = rowOf(view, server);
  if (status === 'DELETED') return status;
  if (verb === 'boot') return status === 'BUILD' ? undefined : status;
  if (verb === 'delete') return status === 'ERROR' && task === null ? status : undefined;
  // A confirm may set no task.
  const isOver = task === null && !(verb === 'confirm' && status === 'VERIFY_RESIZE');
  return isOver || status === 'ERROR' ? status : undefined;
}

/** `null` if the request was refused, and `undefined` while it is in flight. */
export function endOf(
  view: CloudView,
  server: string,
  { verb, answer }: Pick<Watch, 'verb' | 'answer'>,
): string | null | undefined {
  const ticket = view.actor(ticketAt(server)).value;
  if (ticket === 'refused' || answer === 'refused') return null;
  if (ticket !== 'accepted') return undefined;
  const status = settledAs(view, server, verb);
  return verb === 'boot' || answer === 'accepted' || (verb === 'delete' && status === 'DELETED') ? status : undefined;
}

interface Answer {
  readonly server: string;
  readonly answer: Watch['answer'];
}

function answersIn(facts: readonly CloudFact[]): Answer[] {
  return facts.flatMap((fact): Answer[] => {
    if (fact.type === 'requestRefused') return [{ server: fact.server, answer: 'refused' }];
    const isAccepted = fact.type === 'moveAccepted' || fact.type === 'deleteAccepted';
    return isAccepted ? [{ server: fact.server, answer: 'accepted' }] : [];
  });
}

const look = new Procedure(
  'look',
  DATABASE,
  (store: CloudStore, { servers, answers, thread }: { servers: string[]; answers: Answer[]; thread: string }) => {
    for (const server of servers) {
      const before = store.get(WATCHES, server);
      let watches = before;
      for (const { answer } of answers.filter((each) => each.server === server)) {
        // The API handles a move or a delete in a thread that has the request's label. It can still refuse a delete.
        const own = (watch: Watch): boolean => watch.label === thread && watch.verb !== 'boot';
        const unanswered = watches.findIndex((watch) => own(watch) && watch.answer === null);
        const index = unanswered < 0 ? watches.findLastIndex(own) : unanswered;
        if (index >= 0) watches = watches.with(index, { ...(watches[index] as Watch), answer });
      }
      const open: Watch[] = [];
      for (const watch of watches) {
        const status = endOf(store, server, watch);
        if (status === undefined) open.push(watch);
        else store.emit(send(clientAt(watch.client), { type: 'settled', label: watch.label, server, status }));
      }
      if (watches !== before || open.length < before.length) store.set(WATCHES, server, open);
    }
    return undefined;
  },
);

/** Looks at each server that a step may have settled. */
export function tellClients({ written, facts, thread }: Happening): Effect | undefined {
  const answers = answersIn(factsOf({ facts }));
  const changed = written.filter(({ family }) => family === INSTANCE || family === TICKET || family === WATCHES);
  const servers = [...new Set([...changed.map(({ name }) => name), ...answers.map(({ server }) => server)])];
  return servers.length > 0 ? perform(look, { servers, answers, thread }) : undefined;
}

const watch = new Procedure(
  'watch',
  DATABASE,
  (store: CloudStore, { servers, ...watched }: Omit<Watch, 'answer'> & Pick<Errand, 'servers'>) => {
    const { client, label } = watched;
    if (servers.length === 0)
      store.emit(send(clientAt(client), { type: 'settled', label, server: null, status: null }));
    for (const server of servers)
      store.set(WATCHES, server, [...store.get(WATCHES, server), { ...watched, answer: null }]);
    return undefined;
  },
);

function movesOf(store: CloudStore, drain: Drain): Errand[] {
  const servers = store.get(SERVERS_ON, drain.host);
  store.emit(note({ type: 'drainBegun', ...drain, servers }));
  return servers.map((server) => moveErrand(drain.how, server));
}

const listServers = new Procedure(
  'listServers',
  DATABASE,
  (store: CloudStore, { client, label, drain }: { client: string; label: string; drain: Drain }) => {
    store.emit(send(clientAt(client), { type: 'found', label, moves: movesOf(store, drain) }));
    return undefined;
  },
);

/** What happens as a client's request arrives, if the client is to hear of its end. */
export function watchedEffect(client: string, { request: { label, effect }, verb, servers, drains }: Errand): Effect {
  if (drains) return perform(listServers, { client, label, drain: drains });
  return all(perform(watch, { client, label, verb, servers }), effect as Effect);
}

function start(store: CloudStore, name: string, plan: Plan): undefined {
  let free = name;
  for (let copy = 2; store.actor(clientAt(free)).value !== 'idle'; copy++) free = `${name}~${copy}`;
  store.emit(sendAtOnce(clientAt(free), { type: 'start', ...plan }));
}

export const startClient = new Procedure('startClient', null, (store: CloudStore, plan: Plan) =>
  start(store, CLIENT.name, plan),
);

export const startDrain = new Procedure(
  'startDrain',
  null,
  (store: CloudStore, { parallelism, ...drain }: Drain & Pick<Plan, 'parallelism'>) =>
    start(store, `drain ${drain.host}`, { errands: movesOf(store, drain), parallelism }),
);
