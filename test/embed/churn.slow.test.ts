import { describe, expect, it } from 'vitest';
import { Random } from '../../src/base/random.ts';
import { toTrace } from '../../src/trace/file.ts';
import { host, SAMPLE_RELEASES } from '../support.ts';
import { fine, grouped, member, onWarning, settledAndReplayed, slots, small, started } from './clouds.ts';

/** Makes requests of every kind, of which some overlap and some are refused. */
async function churn(cloud, seed, requests, hasMoves) {
  const random = new Random(seed, 0);
  const hosts = ['h1', 'h2'];
  for (let count = 0; count < requests; count++) {
    const [server, known] = [random.pick(['a', 'b', 'c']), random.pick(hosts)];
    const request = random.pick([
      () => cloud.boot(server, random.pick([small, member])),
      () => cloud.boot(server, member),
      () => cloud.delete(server),
      () => cloud.delete(server),
      () => cloud[random.pick(['disable', 'enable', 'enable', 'audit'])](known),
      () => hosts.length < 4 && cloud.addHost(host(`h${hosts.push(`h${hosts.length + 1}`)}`)),
      () => hasMoves && cloud[random.pick(['migrate', 'confirm', 'live_migrate', 'shelve', 'unshelve'])](server),
    ]);
    const done = Promise.resolve(request()).catch((error) =>
      expect(error.message).toMatch(/already a server|unknown server/),
    );
    if (random.chance(0.6)) await done;
  }
}

const flaky = (seed) => {
  const random = new Random(seed, 1);
  return { spawn: async () => random.chance(0.2) && Promise.reject(new Error('flaky')), destroy: fine };
};

const SETTINGS = [
  ...SAMPLE_RELEASES.map((release) => [{ release, scheduler_cache: 'cold' }, []]),
  [{ moves: true }, []],
  [{ moves: true }, [slots]],
];
const SEEDS = Number(process.env.EMBED_SEEDS ?? 1);

describe.each(SETTINGS)('a cloud of %j that keeps changing', { timeout: 120_000 * SEEDS }, (setting, plugins) => {
  it('replays', async () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const cloud = started({ ...grouped, ...setting }, { seed, plugins, driver: flaky(seed), onWarning });
      await churn(cloud, seed, 40, setting.moves);
      await settledAndReplayed(cloud, { plugins, onWarning });
    }
  });

  it('keeps its books with a record of no steps', async () => {
    for (let seed = 0; seed < SEEDS; seed++) {
      const cloud = started(
        { ...grouped, ...setting },
        { seed, plugins, driver: flaky(seed), onWarning, keepSteps: 0 },
      );
      await churn(cloud, seed, 120, setting.moves);
      const { servers } = await cloud.settled();
      expect(toTrace(JSON.parse(JSON.stringify(cloud.trace())), 'trace').outcome.servers).toEqual(servers);
    }
  });
});
