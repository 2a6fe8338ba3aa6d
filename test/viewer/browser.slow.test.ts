import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { check, run } from '../../src/library/functions.ts';
import { readTrace } from '../../src/trace/file.ts';
import { EQUIPPED } from '../fixtures/equipped.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';
import { executablePath, useBrowser } from './browser.ts';
import { cutTexts, isInSight, rowsInSight } from './in-page.ts';

const HOSTILE = '</script><img src=x onerror=alert(1)>; #1';

const pathOf = (name) => fileURLToPath(new URL(`../${name}`, import.meta.url));
const read = (path) => JSON.parse(readFileSync(path, 'utf8'));

async function traceOfRun(scenario) {
  const trace = join(sandbox().folder, 'run.json');
  await run(typeof scenario === 'string' ? scenario : { flavors: SMALL, ...scenario }, { trace });
  return read(trace);
}

const made = new Map();
function once(name, make) {
  if (!made.has(name)) made.set(name, make());
  return made.get(name);
}

const traceOf = (name) => once(name, () => traceOfRun(pathOf(`fixtures/reading/${name}.yaml`)));

let race: Promise<unknown> | undefined;
function traceOfRace() {
  race ??= check('split-affinity-group', { runs: 200, out: sandbox().folder }).then(({ violations }) =>
    read(violations[0].trace),
  );
  return race;
}

describe.skipIf(!executablePath)('the viewer in Chromium', () => {
  const open = useBrowser();

  it('shows a down host with its queue, a stopped guest and what a migration holds', async () => {
    const { texts, incidents } = await open(read(new URL('../formats/2/moves/run.json', import.meta.url)));
    expect(await texts('.servers .badge')).toEqual(['REVERT_RESIZE']);
    expect((await texts('.hosts tr'))[1]).toMatch(/^h1 down.*queued: a.*a \(stopped\).*the migration of a/);
    expect(incidents).toEqual([]);
  });

  it('shows a CPU that is pinned twice, and a host with no VCPU', async () => {
    const { page, texts, incidents } = await open(read(new URL('../formats/2/cells/check.json', import.meta.url)));
    expect(await texts('.hosts .cpu.twice')).toEqual(['0', '1']);
    expect(await texts('.hosts .badge')).toEqual(['0-1 pinned twice: a, b']);
    expect(await page.textContent('.hosts')).not.toMatch(/NaN|undefined/);
    expect(await page.textContent('.servers')).toContain('cell 0, CPUs 0-1');
    await page.keyboard.press('ArrowLeft');
    expect(await texts('.hosts .cpu.twice')).toEqual([]);
    expect(incidents).toEqual([]);
  });

  it('shows classes, devices and traits, and why Placement left a host out', async () => {
    const hosts = EQUIPPED.hosts.map((each) => ({ ...each, pci_devices: { [HOSTILE]: 2 } }));
    const trace = await traceOfRun({ ...EQUIPPED, hosts, steps: [boot('a', { flavor: 'gpu' })] });
    const { page, texts, incidents } = await open(trace);
    await page.keyboard.press('End');
    expect((await texts('.hardware'))[1]).toContain(`VGPU1/1${HOSTILE} devices0/2`);
    expect((await texts('.hardware'))[1]).toContain('traits: CUSTOM_SSD');
    expect(await page.textContent('.decision')).toContain('h1left out by Placement: lacks the trait CUSTOM_SSD');
    expect(incidents).toEqual([]);
  });

  it('opens on the violation, and steps by keys, slider and links', async () => {
    const trace = await traceOfRace();
    const [{ step, message }] = trace.violations;
    const [{ first, second }] = trace.diagnosis.races;
    const { page, incidents, selected, press, texts } = await open(trace);
    expect(await selected()).toBe(step);
    expect(await page.textContent('h1')).toContain(message);
    expect(await texts('.step.violation .number')).toEqual([String(step)]);
    expect(await texts('.step.race .number')).toEqual(expect.arrayContaining([String(first), String(second)]));
    const active = async () => (await texts('.servers .active')).length;
    expect(await active()).toBe(2);

    expect(await press('ArrowLeft')).toBe(step - 1);
    expect(await active()).toBe(1);
    expect(await press('ArrowRight')).toBe(step);
    expect(await press('b')).toBe(trace.events[step - 1].sentAt);
    expect(await press('End')).toBe(trace.events.length);
    expect(await page.locator('[aria-current].causal').count()).toBe(0);
    expect(await press('Home')).toBe(1);
    expect(await press('v')).toBe(step);
    expect(await page.locator('[aria-current].causal').count()).toBe(1);
    await page.click(`.explanation button:text-is("step ${first}")`);
    expect(await selected()).toBe(first);

    const ranking = trace.events.findIndex(({ decisions }) => decisions);
    await page.fill('input[type=range]', String(ranking + 1));
    expect(await selected()).toBe(ranking + 1);
    expect((await texts('.decision .host')).sort()).toEqual(['h1', 'h2']);
    expect(await page.textContent('.decision .chosen')).toContain('RAM');
    expect(incidents).toEqual([]);
  });

  it('folds, unfolds and filters', async () => {
    const trace = await traceOfRace();
    const { page, incidents, press, texts } = await open(trace, { viewport: { width: 1440, height: 6000 } });
    const folded = await texts('.step');
    const fold = page.locator('.fold button').nth(1);
    const size = Number.parseInt(await fold.textContent(), 10);
    await fold.click();
    expect(await texts('.step')).toHaveLength(folded.length + size);
    await fold.click();
    expect(await texts('.step')).toEqual(folded);

    await press('f');
    await press('f');
    expect(await texts('.step')).toHaveLength(trace.events.length);
    const sent = trace.events.filter(({ sentAt, process }) => sentAt && process !== 'outside');
    expect(await page.locator('.arrow').count()).toBe(sent.length);

    await page.selectOption('select', 'b');
    const unmarked = (await texts('.step:not(.race, .violation) .number')).map(Number);
    expect(new Set(unmarked.map((step) => trace.choices[step - 1].thread))).toEqual(new Set(['b']));
    expect(incidents).toEqual([]);
  });

  it('keeps a name as text, and follows the colour scheme', async () => {
    const trace = await traceOfRun({ hosts: [host(`host ${HOSTILE}`)], steps: [boot(HOSTILE)] });
    const { page, incidents, press, texts } = await open(trace, { colorScheme: 'dark' });
    await press('End');
    expect(await texts('.servers td')).toEqual([HOSTILE, 'ACTIVE', `host ${HOSTILE}`]);
    expect(await texts('option')).toEqual(['All servers', HOSTILE]);
    expect(await texts('.words')).toContain(`${HOSTILE} is ACTIVE on host ${HOSTILE}`);
    expect(await page.locator('img').count()).toBe(0);

    const isDark = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)) < 64);
    expect(await isDark()).toBe(true);
    await press('t');
    expect(await isDark()).toBe(false);
    expect(incidents).toEqual([]);
  });

  it('draws only what is in sight of 5,000 steps on dozens of lanes', async () => {
    const trace = await traceOfRun({
      hosts: [host('node', { count: 30 })],
      config: { quota: { instances: -1, cores: -1, ram: -1 } },
      steps: Array.from({ length: 135 }, (_, index) => boot(`web-${index}`)),
    });
    expect(trace.events.length).toBeGreaterThan(5000);
    const { page, incidents, press, texts } = await open(trace);
    expect((await texts('.lanes .name')).length).toBeGreaterThan(30);
    await press('f');
    await press('f');
    expect(await press('End')).toBe(trace.events.length);
    expect(await page.locator('.diagram *').count()).toBeLessThan(1000);
    await page.locator('.diagram').evaluate((diagram) => diagram.scrollTo(0, 0));
    await expect.poll(async () => (await texts('.step .number'))[0], { timeout: 30_000 }).toBe('1');
    await page.click('.servers > .link');
    expect(await texts('.servers .active')).toHaveLength(135);
    expect(incidents).toEqual([]);
  });

  it('shows the ranking that chose in a trace of format 1, and says what that does not record', async () => {
    const trace = readTrace(pathOf('formats/1/run.json'));
    const { page, incidents, texts } = await open(trace);
    const step = trace.events.findIndex(({ says }) => says?.some(({ text }) => text.endsWith('big for db-2'))) + 1;
    await page.fill('input[type=range]', String(step));
    expect(await texts('.decision .chosen .host')).toEqual(['big', 'big']);
    const first = trace.events.findIndex(({ decisions }) => decisions?.some(({ server }) => server === 'db-2')) + 1;
    expect((await texts('.round .quiet .link'))[1]).toBe(`step ${first}`);
    expect(await texts('.round:last-of-type .host')).toHaveLength(trace.events[0].hosts.length);
    expect(await page.textContent('.decision')).toContain('this trace does not record why');
    expect(incidents).toEqual([]);
  });

  it('groups a thousand hosts, and shows a failed request for several servers to each of them', async () => {
    const hosts = [host('full', { count: 900, disk_gb: 10 }), host('free', { count: 100 })];
    const steps = [boot('a'), boot('m', { count: 3, group: 'pair' })];
    const groups = { pair: { policy: 'affinity' } };
    const flavors = { small: { ...SMALL.small, root_gb: 90 } };
    const { page, incidents, texts, shoot } = await open(await traceOfRun({ hosts, steps, groups, flavors }));
    await page.click('.ending .link:has-text("a on")');
    expect(await texts('.decision td b')).toEqual(['97 hosts', '900 hosts']);
    await shoot('thousand');
    await page.click('.decision button:text-is("and 894 more")');
    expect(await texts('.decision tr:last-child .host')).toHaveLength(900);
    await page.click('.ending .link:has-text("m-1")');
    expect(await page.textContent('.decision')).toMatch(/no valid host for m-3.*2 other servers of its request/);
    expect(incidents).toEqual([]);
  });

  describe.each([390, 768, 1280])('at %i px', (width) => {
    const viewport = { width, height: 800 };

    it('shows the decision that chose, with every host, when asked', async () => {
      const multi = await traceOf('multi');
      const { page, incidents, texts } = await open(multi, { viewport });
      await page.selectOption('select', 'm-2');
      await page.keyboard.press('End');
      await page.click('footer button:text-is("Decision")');
      expect(await page.locator('.decision .chosen').evaluate(isInSight)).toBe(true);
      expect(await texts('.decision .chosen .host')).toEqual([multi.outcome.servers['m-2'].host]);
      expect(await texts('.decision .host')).toHaveLength(4);
      expect(await texts('.decision td.refused')).toHaveLength(1);

      const shuffled = await traceOf('shuf');
      const choices = shuffled.events.flatMap(({ chosen = [] }, index) => chosen.map((each) => [index + 1, each.host]));
      const [step, chosen] = choices.find(([, name]) => Number(name.slice(2)) > 12);
      const other = await open(shuffled, { viewport });
      await other.page.fill('input[type=range]', String(step));
      await other.page.click('[aria-current] .why');
      expect(await other.page.locator('.decision .chosen').evaluate(isInSight)).toBe(true);
      expect(await other.texts('.decision .chosen .host')).toEqual([chosen]);
      expect(new Set(await other.texts('.decision .host')).size).toBe(20);
      await other.shoot('shuffled');
      expect([...incidents, ...other.incidents]).toEqual([]);
    });

    it('says why each host was no use to a server that has none', async () => {
      const { page, incidents, texts, shoot } = await open(await traceOf('mix'), { viewport });
      await page.keyboard.press('e');
      expect(await page.locator('.decision .said').evaluate(isInSight)).toBe(true);
      expect(await page.textContent('.decision .said')).toMatch(/found no valid host for z\.$/);
      expect(await texts('.decision .host')).toEqual(['big', 'mid', 'small', 'tiny', 'off', 'down']);
      expect(await texts('.decision td.refused')).toContain('left out by Placement: is disabled ');
      expect(await page.evaluate(cutTexts)).toEqual([]);
      await shoot('no-valid-host');
      await page.click('.ending .link:has-text("a on")');
      expect(await page.textContent('.decision')).toMatch(/midweight.*chosen.*rejected by.*tinyleft out by Placement/);
      expect(incidents).toEqual([]);
    });

    it('opens with how the servers ended, and keeps the place through a filter and a reload', async () => {
      const trace = await traceOf('big');
      const failed = Object.keys(trace.outcome.servers).filter((name) => trace.outcome.servers[name].fault);
      const { page, incidents, texts, press, selected, shoot } = await open(trace, { viewport });
      const verdict = page.locator('.tally .verdict');
      expect(await verdict.textContent()).toBe(`${failed.length} of 40 servers failed`);
      expect(await verdict.evaluate(isInSight)).toBe(true);
      expect(await texts('.holds')).toEqual([]);
      expect((await texts('optgroup[label=Failed] option')).sort()).toEqual(failed.sort());
      await shoot('opening');
      await verdict.click();
      expect(await page.locator('.failed .link').first().evaluate(isInSight)).toBe(true);

      await page.fill('input[type=range]', String(trace.events.findLastIndex(({ chosen }) => chosen) + 1));
      await page.locator('.fold button[aria-expanded=false]:not([tabindex])').last().click();
      const before = await page.evaluate(rowsInSight);
      await page.selectOption('select', failed[0]);
      expect(await page.evaluate(rowsInSight)).not.toEqual(before);
      await page.selectOption('select', 'All servers');
      expect(await page.evaluate(rowsInSight)).toEqual(before);
      await page.locator('.diagram').evaluate((diagram) => diagram.scrollBy(0, 3000));
      await expect.poll(() => texts('[aria-current]')).toEqual([]);
      const elsewhere = await page.evaluate(rowsInSight);
      await page.selectOption('select', failed[1]);
      await page.selectOption('select', 'All servers');
      expect(await page.evaluate(rowsInSight)).toEqual(elsewhere);

      await page.selectOption('select', failed[0]);
      const step = await press('ArrowRight');
      await page.reload();
      expect([await selected(), await page.inputValue('select')]).toEqual([step, failed[0]]);
      expect(await page.evaluate(cutTexts)).toEqual([]);
      expect(incidents).toEqual([]);
    });

    it('cuts off no sentence and no name', async () => {
      const { page, incidents, texts, shoot } = await open(await traceOf('long'), { viewport });
      const lanes = await texts('.lanes .name');
      expect(lanes).toContain('compute-node.rack12.dc-east.example.com-1');
      expect(new Set(lanes).size).toBe(lanes.length);
      const lastLane = page.locator('.lanes .name').last();
      expect(await lastLane.evaluate(isInSight)).toBe(width > 390);
      for (let turns = 0; turns < 3 && !(await lastLane.evaluate(isInSight)); turns++) await page.click('.lanes .link');
      expect(await lastLane.evaluate(isInSight)).toBe(true);
      await shoot('long-lanes');
      for (const key of ['Home', 'End', 'd']) {
        await page.keyboard.press(key);
        expect(await page.evaluate(cutTexts)).toEqual([]);
        await shoot(`long-${key}`);
      }
      await page.locator('.hosts').scrollIntoViewIfNeeded();
      await shoot('long-hosts');
      expect(incidents).toEqual([]);
    });

    it('lets Tab reach every control, and takes the keys back from the dropdown', async () => {
      const trace = await traceOfRace();
      const { page, incidents, texts, press, selected, shoot } = await open(trace, { viewport });
      expect(await page.evaluate(cutTexts)).toEqual([]);
      await shoot('race');
      const controls = page.locator(':is(button, select, input, summary, .diagram):not([tabindex="-1"], [hidden])');
      const count = await controls.count();
      await page.evaluate(() => {
        const reached = new Set();
        addEventListener('focusin', ({ target }) => {
          document.body.dataset.reached = String(reached.add(target).size);
        });
      });
      for (let tabs = 0; tabs < count; tabs++) await page.keyboard.press('Tab');
      expect(await page.getAttribute('body', 'data-reached')).toBe(String(count));
      expect(await page.textContent(':focus')).toBe('Decision');

      await page.locator('.fold button:not([tabindex])').first().focus();
      await page.keyboard.press('Enter');
      expect(await page.getAttribute(':focus', 'aria-expanded')).toBe('true');

      const step = await press('v');
      await page.focus('select');
      expect(await press('ArrowDown')).toBe(step);
      expect(await page.inputValue('select')).not.toBe('All servers');
      expect(await press('ArrowLeft')).toBeLessThan(step);
      await page.selectOption('select', 'All servers');
      const now = await selected();
      expect(await press('ArrowUp')).toBeLessThan(now);

      const [{ first, second }] = trace.diagnosis.races;
      await page.fill('input[type=range]', String(second));
      expect(await texts('[aria-current] .badge')).toContain(`changes what step ${first} read`);
      expect(incidents).toEqual([]);
    });

    it("wraps long labels on a simulation's page", async () => {
      const html = await once('simulation', () => {
        const { novarace, folder } = sandbox();
        const vary = 'filter_scheduler.shuffle_best_same_weighed_hosts=true,false';
        const flags = ['--runs', '4', '--jobs', '1', '--vary', vary, '--vary', 'scheduler.max_attempts=1,3'];
        novarace('simulate', pathOf('fixtures/reading/long.yaml'), ...flags, '--html', 'page.html');
        return readFileSync(join(folder, 'page.html'), 'utf8');
      });
      const { page, shoot } = await open(html, { viewport });
      expect(await page.textContent('.label')).toContain('shuffle_best_same_weighed_hosts');
      expect(await page.evaluate(cutTexts)).toEqual([]);
      await page.locator('table').scrollIntoViewIfNeeded();
      await shoot('simulation');
    });
  });
});
