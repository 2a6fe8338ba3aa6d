import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { explore, replay } from '../../src/library/index.ts';
import { complete } from '../../src/repl/completion.ts';
import { Hunt } from '../../src/repl/hunt.ts';
import { narrate } from '../../src/report/narrate.ts';
import { boot, host, SMALL, sandbox, withResident } from '../support.ts';

const BLAME = 'late_check_counts_as_failed_build';

function after(source, ...lines) {
  const explorer = explore(source, { onWarning() {} });
  for (const line of lines) explorer.command(line);
  return explorer;
}

const playing = (...lines) => after(undefined, ...lines);
const lastStep = (cloud) => cloud.log(true).text.split('\n').at(-1);

describe('stepping', () => {
  it('takes a bare number, and shows what is pending then', () => {
    const cloud = after('anti-affinity-2-on-2');
    const { text } = cloud.command('2');
    expect(text).toContain('2  the API receives the boot of b');
    expect(text.split('Pending:\n')[1]).toBe(cloud.pending().text);
  });

  it('stops a request before each step on shared state, and leaves the others alone', () => {
    const cloud = playing('boot a web', 'boot b web');
    const stops = [];
    while (cloud.pending().text.includes('  a  ')) stops.push(cloud.next('a').text.split('Pending:')[1]);
    for (const shared of ['Placement allocates', 'h1 claims a', 'late anti-affinity check', '(scheduler-2)'])
      expect(stops.join()).toContain(shared);
    expect(stops.join()).not.toContain('checks that a has not been deleted');
    expect(Object.keys(cloud.outcome.servers)).toEqual(['a']);
    expect(() => cloud.next('a')).toThrow('These can go on: b.');
  });

  it("takes a server's own row as shared while its delete is in flight", () => {
    const cloud = playing('boot a', 'until chooses', 'delete a');
    expect(cloud.next('a').text).toMatch(/Pending:.*checks that a has not been deleted/s);
    cloud.command('next delete a');
    expect(cloud.trace().choices.at(-1).thread).toBe('delete a');
    cloud.hold('a');
    expect(() => cloud.next('a')).toThrow('held');
  });

  it('takes a move to its end by the name of its server', () => {
    const cloud = after(withResident([]), 'migrate a');
    let commands = 0;
    for (; cloud.outcome.servers.a.status !== 'VERIFY_RESIZE'; commands++) cloud.next('a');
    expect(commands).toBeLessThan(cloud.position * 0.7);
  });
});

describe('find', () => {
  it.each([
    ['h2 claims a', 'h2 claims a'],
    ['late check fails', 'and fails'],
    ['b ERROR', 'b goes to ERROR'],
    ['reaches h2', 'reaches h2'],
  ])('goes to %s', (words, told) => {
    const cloud = playing('boot a web', 'boot b web', `find ${words}`);
    expect(lastStep(cloud)).toContain(told);
  });

  it.each([
    ['mitaka', 'refuses to claim'],
    ['zed', 'Placement refuses'],
  ])('finds a claim conflict on %s', (release, told) => {
    expect(lastStep(playing(`set release=${release}`, 'boot a large burst=4', 'find claim conflict'))).toContain(told);
  });

  it.each(['chooses h2', 'a has been deleted'])('takes no step that only resembles "%s"', (words) => {
    const cloud = playing('boot a');
    expect(cloud.find(words).text).toContain('The search was complete');
    expect(cloud.position).toBe(2);
  });

  const lastSlot = {
    release: 'mitaka',
    hosts: [host('h1', { memory_mb: 3072, ram_allocation_ratio: 1 })],
    flavors: SMALL,
    steps: [{ parallel: [boot('a'), boot('b')] }],
  };

  it.each([
    ['a second scheduler worker', lastSlot, [], 'refuses to claim'],
    ['a second request', undefined, ['boot a web'], 'late check fails'],
    ['a quirk', undefined, ['boot a web burst=2'], 'host-blame'],
    ['a driver that can fail', undefined, ['boot a'], 'fails to spawn'],
  ])('says that the scenario lacks %s, and its advice works', (lack, source, lines, words) => {
    const cloud = after(source, ...lines);
    const { text } = cloud.find(words);
    expect(text).toContain('The search was complete');
    expect(text).toContain(`The scenario lacks ${lack}`);
    cloud.command(/succeeds after "(.*?)"/.exec(text)[1]);
    const { position } = cloud;
    cloud.find(words);
    expect(cloud.position).toBeGreaterThan(position);
  });

  it('says when it has only sampled', () => {
    expect(playing('boot a burst=6').find('dies').text).toMatch(
      /in [\d,]+ runs from here. The search was not complete/,
    );
  });

  it('points back to a step that has been taken, and refuses a misspelt property', () => {
    const cloud = playing('boot a', 'run');
    expect(cloud.find('h1 claims a').text).toMatch(/"goto \d+"/);
    expect(() => cloud.find('host-blam')).toThrow('Did you mean "host-blame"?');
  });

  it('meets in a complete search all that a sample meets, also while a lock has a queue', () => {
    const cloud = playing('boot a web burst=2', 'hold h1', 'run', 'release');
    const told = (search) => {
      const all = new Set();
      const fit = (step, choice) => void all.add(JSON.stringify(narrate(choice(), step, cloud.now.model.env)));
      return [all, search(new Hunt({ start: cloud.now, monitors: [], fit }))];
    };
    for (let steps = 0; steps < 24; steps += 2) {
      const [covered, { isComplete }] = told((hunt) => hunt.exhaust(Infinity));
      const [sampled] = told((hunt) => hunt.sample(40));
      expect(isComplete).toBe(true);
      expect([...sampled].filter((each) => each !== '[]' && !covered.has(each))).toEqual([]);
      cloud.step();
      cloud.step();
    }
  });
});

describe('changing the model', () => {
  it('says what no longer happens, and keeps the old run', () => {
    const cloud = playing(`quirk ${BLAME}=true`, 'boot a web burst=2', 'find host-blame');
    const { position, outcome } = cloud;
    const { text } = cloud.quirk({ [BLAME]: false });
    expect(text).toMatch(/no longer happen:\n.*as a failed build.*host-blame is no longer violated/s);
    expect(cloud.violations).toEqual([]);
    expect(cloud.outcome.servers).toEqual(outcome.servers);
    expect(cloud.branches().text).toMatch(new RegExp(`^main-before +${position} +zed, ${BLAME}=true +host-blame`, 'm'));
    cloud.switch('main-before');
    expect(cloud.outcome).toEqual(outcome);
  });

  it('makes no branch when every step still applies', () => {
    const cloud = playing('set scheduler.workers=1', 'boot a', 'until chooses');
    expect(cloud.set('scheduler.workers=2').text).toMatch(/1 -> 2\nAll \d+ steps so far still apply/);
    expect(cloud.branches().text).not.toContain('before');
  });

  it('tells of a latency and of a burst', () => {
    const cloud = playing('boot a burst=3');
    expect(cloud.set('latency.rpc=1s').text).toContain('latency.rpc: the default -> 1s');
    expect(cloud.set('burst=2').text).toMatch(/steps have changed.*no longer happen:.*boot of a-3/s);
  });

  it('keeps a change on the way back, which still undoes requests', () => {
    const cloud = playing('boot a', 'run', 'boot b', 'run', 'set release=mitaka');
    expect(cloud.outcome.servers).toMatchObject({ a: { status: 'ACTIVE' }, b: { status: 'ACTIVE' } });
    cloud.back(1000);
    expect(cloud.trace().scenario).toMatchObject({ release: 'mitaka', steps: [] });
    cloud.forward(1000);
    expect(cloud.outcome.servers.b.status).toBe('ACTIVE');
  });

  it('is carried by saved traces and exported tests', async () => {
    const cloud = playing('boot a large', 'run', 'set release=mitaka quota.cores=2', 'quirk error_servers=ignore');
    const [trace, test] = ['t.json', 't.test.ts'].map((name) => join(sandbox().folder, name));
    cloud.save(trace);
    cloud.exportTest(test);
    expect(await replay(trace)).toMatchObject({
      status: 'reproduced',
      outcome: { servers: { a: { status: 'REJECTED' } } },
    });
    expect(explore(trace).config().text).toMatch(
      /release +mitaka.*quota.cores +2 +changed from 20.*error_servers +ignore/s,
    );
    expect(readFileSync(test, 'utf8')).toMatch(/"release": ?"mitaka".*"error_servers": ?"ignore".*"cores": ?2/s);
  });

  it.each([
    ['set quota.cores=8 workers=2', /^set workers=2: .*Write it as scheduler.workers/],
    ['set release=mitake', /^set release=mitake: .*Did you mean "mitaka"/],
    ['set quota.cores', /expected section.option=value/],
    ['quirk error_servers=maybe', /^quirk error_servers=maybe: /],
    ['quirk error_server', /Did you mean "error_servers"/],
    ['config nothing', /unknown setting/],
    ['release mitaka', /set release=mitaka/],
  ])('refuses %s, and changes nothing', (line, message) => {
    const cloud = playing('boot a');
    const before = cloud.trace();
    expect(() => cloud.command(line)).toThrow(message);
    expect(cloud.trace()).toEqual(before);
  });

  it('completes names, and then values', () => {
    const cloud = playing('boot a');
    expect(complete(cloud, 'set scheduler.w')[0]).toEqual(['scheduler.workers=']);
    expect(complete(cloud, 'set release=m')[0]).toEqual(['release=mitaka ']);
    expect(complete(cloud, 'quirk late_check_co')[0]).toEqual([`${BLAME}=`]);
    expect(complete(cloud, `quirk ${BLAME}=t`)[0]).toEqual([`${BLAME}=true `]);
    expect(complete(cloud, 'next ')[0]).toEqual(['a ']);
  });
});
