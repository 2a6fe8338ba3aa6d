import { expect, it } from 'vitest';
import { Follower } from '../../../src/search/follow.ts';
import { record } from '../../../src/search/record.ts';
import { host, modelOf, withResident } from '../../support.ts';

it('reads no more at a rest for the hosts and servers that had no part in the step', () => {
  const readsAtLastRest = (count) => {
    const idle = Array.from({ length: count }, (_, index) => `idle${index}`);
    const model = modelOf(
      withResident([{ live_migrate: 'a', host: 'h2' }], {
        config: { quota: { instances: -1, cores: -1, ram: -1 } },
        hosts: ['h1', 'h2', ...idle].map((name) => host(name)),
        servers: ['h1', ...idle].map((on, index) => ({ name: index ? `s${index}` : 'a', flavor: 'small', host: on })),
      }),
    );
    return record(model.kernel, new Follower(model.kernel, [])).entries.at(-1)?.step.reads.length;
  };
  expect(readsAtLastRest(150)).toBe(readsAtLastRest(100));
});
