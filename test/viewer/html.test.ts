import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { check, run } from '../../src/library/functions.ts';
import { renderHtml } from '../../src/viewer/html.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const HOSTILE = '</script><img src=x onerror=alert(1)>; #1';

const read = (path) => JSON.parse(readFileSync(path, 'utf8'));
const modelIn = (page) => JSON.parse(/<script type="application\/json" id="trace">(.*?)<\/script>/s.exec(page)[1]);

async function traceOfRun(steps, more = {}) {
  const trace = join(sandbox().folder, 'run.json');
  await run({ hosts: [host('h1'), host('idle', { disabled: true })], flavors: SMALL, steps, ...more }, { trace });
  return read(trace);
}

it('says in its first bytes what made it', async () => {
  const start = renderHtml(await traceOfRun([boot('a')])).slice(0, 200);
  expect(start).toMatch(/^<!doctype html>/);
  expect(start).toContain('<meta name="generator" content="novarace">');
});

it('allows its own script and style, and nothing else', async () => {
  const page = renderHtml(await traceOfRun([boot('a')]));
  const hashOf = (tag) =>
    createHash('sha256')
      .update(new RegExp(`<${tag}>(.+?)</${tag}>`, 's').exec(page)[1])
      .digest('base64');
  expect(/Content-Security-Policy" content="(.*?)"/.exec(page)[1].split('; ')).toEqual([
    "default-src 'none'",
    `script-src 'sha256-${hashOf('script')}'`,
    `style-src 'sha256-${hashOf('style')}'`,
    "base-uri 'none'",
    "form-action 'none'",
  ]);
});

it('keeps names out of the markup', async () => {
  const page = renderHtml(await traceOfRun([boot(HOSTILE), boot('<!--<script>')], { name: '</title><img>' }));
  expect(page).not.toMatch(/<img|<!--/);
  expect(modelIn(page)).toMatchObject({ title: '</title><img>', servers: [HOSTILE, '<!--<script>'] });
});

it('has a lane for each process that takes part, and the capacity of every host', async () => {
  const { lanes, capacities } = modelIn(renderHtml(await traceOfRun([boot('a')])));
  expect(lanes).toEqual(['outside', 'api', 'conductor', 'scheduler-1', 'scheduler-2', 'placement', 'database', 'h1']);
  expect(capacities.map(([name, { DISK_GB }]) => [name, DISK_GB])).toEqual([
    ['h1', 200],
    ['idle', 200],
  ]);
});

it('counts every step of a delete as about its server', async () => {
  const trace = await traceOfRun([boot('a'), { delete: 'a' }]);
  const { steps } = modelIn(renderHtml(trace));
  const start = trace.choices.findIndex(({ what }) => what === 'delete a');
  const deleting = steps.filter((_, index) => trace.choices[index].thread === trace.choices[start].thread);
  expect(deleting.length).toBeGreaterThan(5);
  expect(deleting.filter(({ about }) => !about.includes('a'))).toEqual([]);
});

it('opens at the violation with its race, cause and fix, unless the trace opens at its end', async () => {
  const { violations } = await check('split-affinity-group', { runs: 200, out: sandbox().folder });
  const trace = read(violations[0].trace);
  const model = modelIn(renderHtml(trace));
  expect(model.opensAt).toBe(trace.violations[0].step);
  expect(model.races[0]).toEqual(trace.diagnosis.races[0]);
  expect(model.findings.map((text) => text.split(':')[0])).toEqual(['Race', 'Cause', 'Fix', 'Terms']);
  expect(model.findings[0]).toMatch(/^[^\n]+the property holds\.$/);
  expect(modelIn(renderHtml({ ...trace, opensAtEnd: true })).opensAt).toBe(trace.events.length);
});
