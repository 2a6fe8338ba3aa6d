import { expect, it } from 'vitest';
import { Clients } from '../../src/bridge/clients.ts';
import { Mirror } from '../../src/bridge/mirror.ts';
import { requestText } from '../../src/scenario/requests.ts';
import { boot, host, modelOf, SMALL } from '../support.ts';

/** A client before a Nova that has a, b and c on h1. */
function started(...steps) {
  const servers = ['a', 'b', 'c'].map((name) => ({ name, flavor: 'small', host: 'h1' }));
  const { env, scenario } = modelOf({ hosts: [host('h1'), host('h2')], flavors: SMALL, servers, steps });
  const mirror = new Mirror(env);
  const clients = new Clients(mirror);
  const rows = new Map();
  const show = (name, more = {}) => {
    rows.set(name, { name, mapped: true, row: { vm_state: 'active', task: null, host: 'h1', fault: {}, ...more } });
    const state = { hosts: { h1: IDLE }, servers: [...rows.values()], refusals: {} };
    mirror.update({ ...state, migrations: [], refused: [], members: [], allocations: [], disabled: [] }, NONE, NONE);
    clients.poll();
  };
  const make = (text, answer = 'accepted') => {
    const entry = clients.waiting.find((each) => requestText(each).startsWith(text));
    clients.make(entry);
    clients.answer(entry, answer);
  };
  for (const { name } of servers) show(name);
  clients.begin(scenario.steps[0]);
  return { clients, show, make, waiting: () => clients.waiting.map(requestText) };
}

const NONE = new Set();
const IDLE = { guests: [], domains: {}, life: 'up', tracked: {}, tracked_instances: [], tracked_migrations: [] };

it('lists the servers as the drain is made, and sends the next when one has settled or is refused', () => {
  const { show, make, waiting, clients } = started({ drain: 'h1', parallelism: 1 });
  show('a', { host: 'h2' });
  make('drain');
  expect(waiting()).toEqual(['live_migrate b']);
  make('live_migrate b');
  show('b', { task: 'migrating' });
  expect(waiting()).toEqual([]);
  show('b', { host: 'h2' });
  expect(waiting()).toEqual(['live_migrate c']);
  make('live_migrate c', 'refused');
  clients.poll();
  expect(waiting()).toEqual([]);
});

it('confirms a cold migration in its place, unless it has failed', () => {
  const { show, make, waiting } = started({ drain: 'h1', how: 'migrate', parallelism: 1 });
  make('drain');
  make('migrate a');
  show('a', { vm_state: 'resized' });
  make('confirm a');
  show('a', { vm_state: 'resized' });
  expect(waiting()).toEqual([]);
  show('a');
  make('migrate b');
  show('b', { vm_state: 'error' });
  expect(waiting()).toEqual(['migrate c']);
});

it('lets the model send another request of the queue, but no more than the limit', () => {
  const { clients, make, waiting } = started({ drain: 'h1', parallelism: 1 });
  make('drain');
  expect(clients.arrive('live_migrate c')).toEqual({ live_migrate: 'c' });
  expect(clients.arrive('live_migrate a')).toBeUndefined();
  expect(waiting()).toEqual(['live_migrate c']);
});

it('holds back a request about a server whose boot has not been sent', () => {
  const { clients, show, make } = started(boot('w', { burst: 2, parallelism: 1 }));
  make('boot w-1');
  show('w-1', { vm_state: 'building' });
  expect(clients.isHeldBack({ delete: 'w-2' })).toBe(true);
  show('w-1');
  expect(clients.isHeldBack({ delete: 'w-2' })).toBe(false);
});
