import { acquire, all, call, callHandler, choose, reply, restart, send, setTimer } from '../../src/kernel/effects.ts';
import type { System } from '../../src/kernel/system.ts';
import { DISK, job, MEMORY, put, say, script, stimulus, toy } from './script.ts';

/** Two phases with a lock, a pool, a pick, timers and each fault that the kernel knows. */
export function busy(): System {
  const client = (name: string) =>
    script(
      name,
      'app',
      choose('colour', ['red', 'blue']),
      acquire({ name: 'gate', slots: 2 }),
      callHandler(job(name, ['p', 'q'], call(MEMORY.at('p'), put(name)), reply({ type: 'ok' }))),
      setTimer('pause', 3),
      send(DISK.at('db'), put(name)),
    );
  const chore = script('chore', 'p', setTimer('later', 8), say('chore'));
  return toy([[client('a'), client('b'), client('c'), chore], [client('d')]], {
    budgets: { lost_messages: 1, timeouts: 1, restarts: 2 },
    ambientFaults: { restarts: ['p', 'q'].map((process) => stimulus(process, restart(process))) },
    restartable: true,
    callTimeoutMs: 60,
  });
}

/** Puts equal messages in flight together, within one step and across two. */
export function duplicates(): System {
  const letter = (text: string) => send(DISK.at('db'), put(text));
  return toy([[script('a', 'app', all(letter('x'), letter('y'), letter('x'), setTimer('again', 1)), letter('y'))]]);
}
