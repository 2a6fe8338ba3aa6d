import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { expect, it } from 'vitest';
import { findInterpreter } from '../../src/bridge/interpreter.ts';
import { renderView } from '../../src/viewer/formats.ts';
import { cutAndDrawn, everyResource } from '../nova-test/resource-traces.ts';
import { drains, everySetting, traceFor } from '../nova-test/traces.ts';
import { sandbox } from '../support.ts';
import { patchedNova } from './patched.ts';

const RUNNER = fileURLToPath(new URL('run_exported.py', import.meta.url));

const exported = async (name, property) => renderView(await traceFor(name, property), 'nova-test');

/** Does what the FIXME says. */
function turnedRound(source) {
  const [, from, to] = /turn (assert\w+) into (assert\w+)/.exec(source.replace(/\n +#/g, ''));
  return source.replace(`self.${from}(`, `self.${to}(`);
}

/** Runs all in one process, since Nova is slow to start. */
async function endingsOn(release, sources) {
  const { folder, write } = sandbox();
  for (const [name, source] of Object.entries(sources)) write(`${name}.py`, source);
  const { command, args, env } = await findInterpreter(release, { onProgress: console.log });
  const results = join(folder, 'results.json');
  await promisify(execFile)(command, [...args, RUNNER, folder, results], {
    env: { ...process.env, ...env },
    maxBuffer: Infinity,
  });
  return JSON.parse(readFileSync(results, 'utf8'));
}

it('reproduces six races on Zed, and a cloud with every setting', async () => {
  const sources = {
    test_split: await exported('split-affinity-group', 'affinity'),
    test_members: await exported('member-quota-race', 'quota'),
    test_leak: await exported('deleted-reschedule-leak', 'no-leaked-allocation'),
    test_guest: await exported('delete-misses-host', 'guests-accounted'),
    test_return: await exported('deleted-server-returns', 'stays-deleted'),
    test_drain: await exported(drains('migrate', 2), 'anti-affinity'),
    test_settings: renderView(everySetting(), 'nova-test'),
  };
  const passed = Object.fromEntries(Object.keys(sources).map((name) => [name, 'passed']));
  expect(await endingsOn('zed', sources)).toEqual(passed);
});

it('reproduces races of moves on 2025.1', async () => {
  const sources = {
    test_revert: await exported('confirm-meets-revert', 'guest-survives'),
    test_silent: await exported('silent-source-ends-in-error', 'refusal-harmless'),
    test_return: await exported('source-returns-during-evacuation', 'single-guest'),
  };
  const passed = Object.fromEntries(Object.keys(sources).map((name) => [name, 'passed']));
  expect(await endingsOn('2025.1', sources)).toEqual(passed);
});

it('reproduces races of cells on 2025.1, and clouds with every other resource', async () => {
  const sources = {
    test_live: await exported('live-migration-loses-pins', 'pins-exclusive'),
    test_resources: renderView(everyResource(), 'nova-test'),
    test_draw: renderView(cutAndDrawn(), 'nova-test'),
  };
  const passed = Object.fromEntries(Object.keys(sources).map((name) => [name, 'passed']));
  expect(await endingsOn('2025.1', sources)).toEqual(passed);
});

it('fails by its assertion on a copy of Nova with a fix, where it passes turned round', async () => {
  const source = await exported('pinned-server-holds-vcpu', 'guests-accounted');
  const noSecondQuery = {
    file: 'scheduler/manager.py',
    find: /not CONF\.workarounds\.disable_fallback_pcpu_query/,
    replace: 'False',
  };
  const fixed = await patchedNova('2025.1', noSecondQuery, sandbox().folder);
  expect(await endingsOn('2025.1', { test_vcpu: source })).toEqual({ test_vcpu: 'passed' });
  expect(await endingsOn(fixed, { test_vcpu: source, test_turned: turnedRound(source) })).toEqual({
    test_vcpu: 'failed its assertion',
    test_turned: 'passed',
  });
});

it.each([
  ['victoria', 'passed', 'failed its assertion'],
  ['2025.1', 'failed its assertion', 'passed'],
])(
  'on %s, the test of a race that was fixed has %s, and turned round it has %s',
  async (release, asWritten, turned) => {
    const [blame, audit, pins] = [
      await exported('late-check-blame', 'host-blame'),
      await exported('unshelve-meets-audit', 'usage-tracked'),
      await exported('audit-counts-pins-of-source', 'pins-exclusive'),
    ];
    const endings = await endingsOn(release, {
      test_blame: blame,
      test_audit: audit,
      test_pins: pins,
      test_blame_turned: turnedRound(blame),
      test_audit_turned: turnedRound(audit),
      test_pins_turned: turnedRound(pins),
    });
    expect(endings).toEqual({
      test_blame: asWritten,
      test_audit: asWritten,
      test_pins: asWritten,
      test_blame_turned: turned,
      test_audit_turned: turned,
      test_pins_turned: turned,
    });
  },
);
