import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { check, run } from '../../src/library/functions.ts';
import { renderHtml } from '../../src/viewer/html.ts';
import { EQUIPPED } from '../fixtures/equipped.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const HOSTILE = '</script><img src=x onerror=alert(1)>; #1';
const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

// Straight to stderr, since a reporter may leave out what a skipped file logs.
if (!executablePath) process.stderr.write("Skipping the viewer's browser tests: there is no chromium on PATH.\n");

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));

async function traceOfRun(scenario) {
  const trace = join(sandbox().folder, 'run.json');
  await run({ flavors: SMALL, ...scenario }, { trace });
  return read(trace);
}

let race: Promise<unknown> | undefined;
function traceOfRace() {
  race ??= check('split-affinity-group', { runs: 20, out: sandbox().folder }).then(({ violations }) =>
    read(violations[0].trace),
  );
  return race;
}

describe.skipIf(!executablePath)('the viewer in Chromium', () => {
  let browser: Awaited<ReturnType<typeof chromium.launch>>;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: FLAGS });
  }, 120_000);
  afterAll(() => browser?.close(), 120_000);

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

  /** `incidents` collects console messages, errors, dialogs and requests for anything but the file itself. */
  async function open(trace, options = {}) {
    const path = join(sandbox().folder, 'trace.html');
    writeFileSync(path, renderHtml(trace));
    const url = pathToFileURL(path).href;
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true, ...options });
    onTestFinished(() => page.close());
    const incidents = [];
    page.on('console', (message) => incidents.push(message.text()));
    page.on('pageerror', (error) => incidents.push(error.message));
    page.on('request', (request) => request.url() !== url && incidents.push(request.url()));
    page.on('dialog', (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
    await page.goto(url);
    const selected = async () => Number(await page.textContent('[aria-current] .number'));
    return {
      page,
      incidents,
      selected,
      texts: (selector) => page.locator(selector).allTextContents(),
      async press(key) {
        await page.keyboard.press(key);
        return selected();
      },
    };
  }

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
    expect(await texts('.decision td:first-child')).toEqual(['h1', 'h2']);
    expect(await texts('.decision th')).toContain('RAM');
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
});
