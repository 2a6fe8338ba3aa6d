import { type AnyStateMachine, emit, setup } from 'xstate';
import { all, ask, cast, send } from '../../src/kernel/effects.ts';
import { Procedure } from '../../src/kernel/system.ts';
import { answerTickets } from '../api/boot.ts';
import { joinGroup } from '../database/groups.ts';
import { countRequest, type QuotaReply } from '../database/quota.ts';
import { type CloudStore, DATABASE, type Deployment, type Types } from '../deployment.ts';
import { report } from '../facts.ts';
import { instanceAt, SCHEDULE } from '../roles.ts';

type Request = { readonly servers: readonly string[] };

/** Quota is reserved with its rows locked, so no two requests can pass on the same room. */
const reserve = new Procedure('reserve', DATABASE, (store: CloudStore, { servers }: Request): QuotaReply => {
  const verdict = countRequest(store, servers);
  if (verdict.type === 'overQuota') return verdict;
  store.emit(all(...servers.map((server) => send(instanceAt(server), { type: 'create' }))));
  joinGroup(store, servers);
  return verdict;
});

/** The API before cells: it creates the rows itself, then casts the request to whoever dispatches builds. */
export function legacyBootMachine(dispatchers: (env: Deployment) => string | readonly string[]): AnyStateMachine {
  return setup({
    types: {} as Types<Request & { readonly name: string }, QuotaReply, Request>,
    actions: {
      reportRequest: emit(({ context: { servers } }) => report({ type: 'bootRequested', servers })),
      reserve: emit(({ context: { servers } }) => ask(reserve, { servers })),
      handOn: emit(({ context: { env, name, servers } }) =>
        cast({ role: SCHEDULE, name, on: dispatchers(env), order: { servers } }),
      ),
      answer: emit(({ context, event }) => answerTickets(context.servers, 'refusal' in event ? event.refusal : null)),
    },
  }).createMachine({
    id: 'legacyBoot',
    context: ({ input: { env, name, order } }) => ({ env, name, servers: order.servers }),
    initial: 'reserving',
    states: {
      reserving: { entry: ['reportRequest', 'reserve'], on: { withinQuota: 'accepted', overQuota: 'refused' } },
      accepted: { type: 'final', entry: ['handOn', 'answer'] },
      refused: { type: 'final', entry: 'answer' },
    },
  });
}
