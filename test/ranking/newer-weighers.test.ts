import { expect, test } from 'vitest';
import { deploy } from '../../src/cloud/deploy.ts';
import { rank } from '../../src/ranking/rank.ts';
import { resolveTopology } from '../../src/scenario/resolve.ts';
import { load } from '../scenario/sample.ts';

const overriding = (metadata) => [{ name: 'own', metadata }];

test('newer hypervisors win, but not under the defaults of rank()', () => {
  const hosts = [6, 7, 10].map((major) => ({ name: `v${major}`, hypervisor_version: major * 1e6 }));
  const config = { weight_classes: ['HypervisorVersionWeigher'] };
  expect(rank({ hosts, config }).weights).toEqual({ v10: 1, v7: 0.25, v6: 0 });
  expect(new Set(Object.values(rank({ hosts }).weights)).size).toBe(1);
});

test('the instance count weighs nothing unless the option or an aggregate says so', () => {
  const hosts = [
    { name: 'a', num_instances: 2 },
    { name: 'b', num_instances: 4, aggregates: overriding({ num_instances_weight_multiplier: '3' }) },
    { name: 'c', num_instances: 6 },
  ];
  const weights = (config) => rank({ hosts, config: { weight_classes: ['NumInstancesWeigher'], ...config } }).weights;
  expect(weights({})).toEqual({ a: 0, b: 1.5, c: 0 });
  expect(weights({ num_instances_weight_multiplier: -1 })).toEqual({ a: 0, b: 1.5, c: -1 });
});

const IMAGE = { os_distro: 'debian', os_type: 'linux', colour: 'red' };

test.each([
  [{}, { none: 0, one: 0, both: 0 }],
  [{ image_props_weight_multiplier: 2 }, { none: 0, one: 1, both: 2 }],
  [{ image_props_weight_multiplier: -1 }, { none: 0, one: 1, both: -1 }],
  [
    { image_props_weight_multiplier: 2, image_props_weight_setting: 'os_type=5' },
    { none: 0, one: 1.5, both: 2 },
  ],
])('shared image properties under %j', (options, expected) => {
  const images = { x: IMAGE, y: { os_type: 'Linux' }, z: { os_distro: 'fedora', colour: 'red' } };
  const { scenario } = load({
    release: '2026.1',
    config: { filter_scheduler: { weight_classes: 'ImagePropertiesWeigher', ...options } },
    servers: Object.entries(images).map(([name, image_properties]) => ({
      name,
      flavor: 'small',
      host: 'h1',
      image_properties,
    })),
  });
  const views = [
    { name: 'none', instances: ['z', 'gone'], aggregates: [] },
    { name: 'one', instances: ['y'], aggregates: overriding({ image_props_weight_multiplier: '3' }) },
    { name: 'both', instances: ['x', 'y'], aggregates: [] },
  ];
  const { hosts, weights } = deploy(resolveTopology(scenario), {}).ranker.weigh(views, { image_properties: IMAGE });
  expect(Object.fromEntries(hosts.map(({ name }, index) => [name, weights[index]]))).toEqual(expected);
});
