import { expect, it } from 'vitest';
import { Judge } from '../../src/bridge/judge.ts';
import { outcomeOf } from '../../src/cloud/read-outcome.ts';
import { host, modelOf } from '../support.ts';

const model = modelOf({
  hosts: [host('h1'), host('h2')],
  flavors: { small: { vcpus: 1, memory_mb: 1024, root_gb: 10 } },
  servers: [{ name: 'a', flavor: 'small', host: 'h1' }],
  steps: [{ migrate: 'a' }],
});

const SIZE = { VCPU: 1, MEMORY_MB: 1024, DISK_GB: 10 };
const NOTHING = { VCPU: 0, MEMORY_MB: 0, DISK_GB: 0 };
const NONE = new Set();
const IDLE = {
  guests: [],
  domains: {},
  failed_builds: 0,
  life: 'up',
  tracked: NOTHING,
  tracked_instances: [],
  tracked_migrations: [],
};
const holding = (running, more) => ({
  ...IDLE,
  guests: ['a'],
  domains: { a: { flavor: 'small', running } },
  tracked: SIZE,
  tracked_instances: ['a'],
  ...more,
});
const held = (on, consumer) => Object.entries(SIZE).map((amount) => [on, consumer, ...amount]);
const servers = (more) => [
  {
    name: 'a',
    mapped: true,
    row: {
      vm_state: 'active',
      task: null,
      host: 'h1',
      flavor: 'small',
      launched: true,
      fault: { name: null },
      ...more,
    },
  },
];
const migration = (status) => ({
  server: 'a',
  number: 1,
  type: 'migration',
  status,
  source: 'h1',
  dest: 'h2',
  nodes: 'both',
  from: 'small',
  deleted: false,
});

const AT_HOME = {
  hosts: { h1: holding(true), h2: IDLE },
  servers: servers(),
  migrations: [],
  refusals: {},
  refused: [],
  members: [],
  allocations: held('h1', 'a'),
  disabled: [],
};
const MOVED = {
  ...AT_HOME,
  hosts: { h1: holding(false), h2: holding(true) },
  servers: servers({ vm_state: 'resized', host: 'h2' }),
  migrations: [migration('finished')],
  allocations: [...held('h1', 'a/1'), ...held('h2', 'a')],
};

function judged(state, casts = []) {
  const judge = new Judge(model, AT_HOME, NONE);
  judge.saw(state, NONE, []);
  judge.rest(casts);
  return judge;
}

const violated = ({ findings }) => findings.map(({ property }) => property);

it('finds nothing wrong with a move that waits for its confirm, and gives its outcome', () => {
  const judge = judged({ ...MOVED, refused: ['shelve a'] });
  expect(judge.findings).toEqual([]);
  expect(outcomeOf(judge.mirror)).toMatchObject({
    servers: { a: { status: 'VERIFY_RESIZE', host: 'h2', flavor: 'small', migrations: [{ status: 'finished' }] } },
    hosts: { h1: { guests: ['a'], tracked: SIZE, allocated: SIZE } },
    refused: ['shelve a'],
  });
});

it.each([
  ['single-guest', { ...MOVED, hosts: { h1: holding(true), h2: holding(true) } }],
  ['guest-survives', { ...MOVED, hosts: { h1: holding(false), h2: IDLE } }],
  ['usage-tracked', { ...MOVED, hosts: { h1: holding(false), h2: holding(true, { tracked: NOTHING }) } }],
  [
    'no-leaked-allocation',
    { ...AT_HOME, migrations: [migration('error')], allocations: [...held('h1', 'a'), ...held('h1', 'a/1')] },
  ],
  ['refusal-harmless', { ...AT_HOME, migrations: [migration('error')], servers: servers({ vm_state: 'error' }) }],
  ['no-stuck-build', { ...AT_HOME, migrations: [migration('migrating')] }],
])('finds a violation of %s in what Nova holds', (property, state) => {
  expect(violated(judged(state))).toEqual([property]);
});

it('judges a refused move as the next request takes its server up', () => {
  const judge = new Judge(model, AT_HOME, NONE);
  for (const task of [null, 'deleting']) {
    expect(judge.findings).toEqual([]);
    judge.saw(
      { ...AT_HOME, migrations: [migration('error')], servers: servers({ vm_state: 'error', task }) },
      NONE,
      [],
    );
  }
  expect(violated(judge)).toEqual(['refusal-harmless']);
});

it('judges a move that is refused only after a rest', () => {
  const judge = judged({ ...AT_HOME, migrations: [migration('pre-migrating')] });
  judge.saw({ ...AT_HOME, migrations: [migration('error')], servers: servers({ vm_state: 'error' }) }, NONE, []);
  judge.rest();
  expect(violated(judge)).toContain('refusal-harmless');
});

it('does not judge a server whose cast was waiting as its host went down', () => {
  const state = {
    ...AT_HOME,
    hosts: { h1: holding(true, { life: 'down' }), h2: IDLE },
    servers: servers({ task: 'shelving' }),
  };
  expect(violated(judged(state, [{ server: 'a', takers: ['compute:h1'] }]))).toEqual([]);
  expect(violated(judged(state))).toEqual(['no-stuck-build']);
});

it('counts an audit that crashes against usage-tracked, but not one that times out', () => {
  const judge = judged(AT_HOME);
  for (const error of ['audit raised MessagingTimeout', 'prep_resize raised KeyError']) judge.sawRaised(error);
  expect(judge.findings).toEqual([]);
  judge.sawRaised('audit raised AttributeError');
  expect(judge.findings).toMatchObject([{ property: 'usage-tracked', message: 'an audit raised AttributeError' }]);
});
