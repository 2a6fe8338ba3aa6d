import { assign, emit } from 'xstate';
import { ask, type Call, callLocally, choose, type Picked, Procedure, reply } from '../../src/kernel/effects.ts';
import { Handler, Table } from '../../src/kernel/roles.ts';
import { defineActor, narrow } from '../../src/kernel/statechart.ts';
import { type CloudStore, DATABASE, type Deployment, type Types } from '../deployment.ts';
import { note } from '../facts.ts';
import type { Attempt, HookCall, HookFact, HookReply, MadeChoice } from '../hook-calls.ts';
import { recordAdmission } from './admissions.ts';

/** What the hooks have set, as JSON text by key. Every worker sees the same, and no restart clears it. */
export const HOOK_STATE = new Table<string | null, Deployment>('plugin state', () => null);

export const HOOK = new Handler('hook', {} as { order: HookCall; reply: HookReply });

interface Calling {
  readonly call: HookCall;
  readonly choices: readonly MadeChoice[];
}

type Asks = { readonly type: 'asks'; readonly options: readonly string[]; readonly kept: number };

function attempt(store: CloudStore, { call, choices }: Calling): Asks | HookReply {
  const { hooks } = store.env;
  const turn = { read: (key: string) => store.get(HOOK_STATE, key), choices };
  const server = call.request.server ?? '';
  function settle<Result>(
    tried: Attempt<Result> | undefined,
    ending: (result: Result | undefined) => readonly [HookReply, Omit<HookFact, 'reads' | 'writes'>],
  ): Asks | HookReply {
    if (tried && 'asks' in tried) return { type: 'asks', options: tried.asks, kept: tried.kept };
    const [answer, fact] = ending(tried?.result);
    for (const [key, json] of tried?.writes ?? []) store.set(HOOK_STATE, key, json);
    if (tried) store.emit(note({ ...fact, reads: tried.reads, writes: tried.writes } as HookFact));
    return answer;
  }

  if (call.hook === 'alternates') {
    return settle(hooks.alternates?.(call.hosts, call.request, turn), (hosts = call.hosts) => [
      { type: 'alternates', hosts },
      { type: 'alternatesChosen', server, hosts },
    ]);
  }
  const where = { server, host: call.host.name };
  if (call.hook === 'withdraw') {
    const tried = hooks.withdraw?.(call.host, call.request, turn);
    return settle(tried, () => [{ type: 'withdrawn' }, { type: 'admissionWithdrawn', ...where }]);
  }
  return settle(hooks.admit?.(call.host, call.request, turn), (isAdmitted = true) => {
    if (isAdmitted && hooks.withdraw) recordAdmission(store, where.host, call.request);
    return [{ type: isAdmitted ? 'admitted' : 'turnedAway' }, { type: 'admitAnswered', ...where, isAdmitted }];
  });
}

const admit = new Procedure('admitHook', DATABASE, attempt);
const runHere = new Procedure('runHook', null, attempt);

export function callHook<Answer extends HookReply['type']>(
  process: string,
  call: HookCall,
): Call<HookReply & { readonly type: Answer }> {
  const job = { role: HOOK, name: `${call.hook}(${call.request.server})`, on: process, order: call };
  return callLocally(job) as Call<HookReply & { readonly type: Answer }>;
}

const ENDINGS = {
  asks: { target: 'choosing', actions: 'keepOptions' },
  admitted: 'done',
  turnedAway: 'done',
  withdrawn: 'done',
  alternates: 'done',
} as const;

/** One call of a plugin's hook. It takes effect at once and as a whole, in the step of its last choice if it makes any. */
export const hookMachine = defineActor({
  role: HOOK,
  types: {} as Types<Calling & { readonly options: readonly string[] }, Asks | HookReply | Picked>,
  guards: {
    // Other requests can get in between the ranking and this.
    isOwnStep: ({ context }) => context.call.hook === 'admit',
  },
  calls: {
    askStore: ({ context: { call, choices } }) => ask(admit, { call, choices }),
    run: ({ context: { call, choices } }) => ask(runHere, { call, choices }),
    choose: ({ context }) => choose(`choice of ${context.call.hook}`, context.options),
  },
  actions: {
    keepOptions: assign(({ context, event }) => {
      const { options, kept } = narrow(event, 'asks');
      return { options, choices: context.choices.slice(0, kept) };
    }),
    keepChoice: assign(({ context: { choices, options }, event }) => ({
      choices: [...choices, { options, picked: narrow(event, 'picked').option }],
    })),
    noteChoice: emit(({ context: { call }, event }) =>
      note({
        type: 'hookChose',
        server: call.request.server ?? '',
        hook: call.hook,
        option: narrow(event, 'picked').option,
      }),
    ),
    answer: emit(({ event }) => reply(narrow(event, 'admitted', 'turnedAway', 'withdrawn', 'alternates'))),
  },
}).createMachine({
  id: 'hook',
  context: ({ input: { env, order } }) => ({ env, call: order, choices: [], options: [] }),
  initial: 'received',
  states: {
    received: { always: [{ guard: 'isOwnStep', target: 'askingStore' }, { target: 'running' }] },
    askingStore: { entry: 'askStore', on: ENDINGS },
    running: { entry: 'run', on: ENDINGS },
    choosing: { entry: 'choose', on: { picked: { target: 'running', actions: ['keepChoice', 'noteChoice'] } } },
    done: { type: 'final', entry: 'answer' },
  },
});
