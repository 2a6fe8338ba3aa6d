// Validates the manual's two manifests, and runs their commands with a small budget.

import { spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, join } from 'node:path';
import { buildSync } from 'esbuild';
import { Job } from 'kubernetes-models/batch/v1/Job';
import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { boot, host, MAIN, SMALL, sandbox } from '../support.ts';
import { ROOT, read } from './pages.ts';

const WORKFLOW = read(join(ROOT, 'docs/github-workflow.yaml'));
const JOB = read(join(ROOT, 'docs/kubernetes-job.yaml'));
const RUNS = 12;

/** It has a violation, so that each shard exits with 1 and the scripts must let that pass. */
const SCENARIO = { hosts: [host('h1', { spawn: 'fail' })], flavors: SMALL, steps: [boot('a')] };

/** Runs the shards' scripts and then the merge, in a project that has novarace installed. */
function expectShardsToMerge(declared, shards, merge) {
  const { folder, write } = sandbox();
  const bin = join(folder, 'node_modules/.bin');
  mkdirSync(bin, { recursive: true });
  symlinkSync(MAIN, join(bin, 'novarace'));
  write('package.json', {});
  const small = { SCENARIO: write('cloud.json', SCENARIO), RUNS: `${RUNS}` };
  expect(declared).toEqual(Object.keys(small));
  const env = { ...process.env, ...small, PATH: bin + delimiter + process.env.PATH, npm_config_offline: 'true' };
  const shell = (script, more) =>
    spawnSync('sh', ['-ec', script], { cwd: folder, env: { ...env, ...more }, encoding: 'utf8' });

  for (const shard of shards) expect(shell(shard.script, shard.env)).toMatchObject({ status: 0, stderr: '' });
  const merged = shell(merge);
  expect(merged).toMatchObject({ status: 1, stderr: '' });
  expect(merged.stdout).toContain('fault-names-cause is violated');
  expect(merged.stdout).toContain(`${RUNS} runs`);
  expect(existsSync(join(folder, 'traces'))).toBe(true);
  return readdirSync(folder);
}

describe('the GitHub workflow', () => {
  /** GitHub's own parser, which also checks expressions and the graph of jobs. Node can load it only once bundled. */
  function loadParser() {
    const outfile = join(sandbox().folder, 'parser.cjs');
    buildSync({
      entryPoints: ['@actions/workflow-parser'],
      absWorkingDir: ROOT,
      bundle: true,
      platform: 'node',
      outfile,
    });
    return createRequire(import.meta.url)(outfile);
  }

  async function errorsIn(content) {
    const { convertWorkflowTemplate, NoOperationTraceWriter, parseWorkflow } = loadParser();
    const { context, value } = parseWorkflow({ name: 'workflow.yaml', content }, new NoOperationTraceWriter());
    if (value) await convertWorkflowTemplate(context, value);
    return context.errors.getErrors().map(({ message }) => message);
  }

  it('is valid', async () => {
    expect(await errorsIn(WORKFLOW)).toEqual([]);
  });

  it.each([
    ['runs-on:', 'run-on:'],
    ['needs: search', 'needs: serach'],
    ['matrix.shard', 'matirx.shard'],
  ])('is refused if %s becomes %s', async (right, wrong) => {
    expect(await errorsIn(WORKFLOW.replace(right, wrong))).not.toEqual([]);
  });

  it('searches in shards, uploads them and merges them', () => {
    const { env, jobs } = parse(WORKFLOW);
    const scriptOf = ({ steps }) => steps.find(({ run }) => run?.includes('novarace')).run;
    const shards = jobs.search.strategy.matrix.shard.map((shard) => ({
      script: scriptOf(jobs.search).replace(/\$\{\{ matrix\.shard }}/g, shard),
    }));
    const files = expectShardsToMerge(Object.keys(env), shards, scriptOf(jobs.merge));

    const uploaded = jobs.search.steps.at(-1).with.path.trim().split('\n');
    const written = files.filter((name) => !['node_modules', 'package.json', 'cloud.json'].includes(name));
    expect(new Set(uploaded)).toEqual(new Set(written.map((name) => name.replace(/\d+/, '*'))));
  });
});

describe('the Kubernetes Job', () => {
  /** The API's schema allows unknown keys, but the types that are generated from it do not. */
  function typeErrorsIn(text) {
    const { folder, write } = sandbox();
    symlinkSync(join(ROOT, 'node_modules'), join(folder, 'node_modules'), 'junction');
    const source = `import type { IJob } from 'kubernetes-models/batch/v1/Job';
      export const job: IJob = ${JSON.stringify(parse(text))};`;
    const flags = ['--noEmit', '--strict', '--skipLibCheck', '--module', 'nodenext', write('job.mts', source)];
    const { status, stdout } = spawnSync(join(ROOT, 'node_modules/.bin/tsc'), flags, { cwd: folder, encoding: 'utf8' });
    return { status, stdout };
  }

  it('is valid', () => {
    expect(() => new Job(parse(JOB)).validate()).not.toThrow();
    expect(typeErrorsIn(JOB)).toEqual({ status: 0, stdout: '' });
  });

  it('is refused with a value of the wrong type, or a misspelt key', () => {
    expect(() => new Job(parse(JOB.replace('"4000000"', '4000000'))).validate()).toThrow(/env\/1\/value/);
    expect(typeErrorsIn(JOB.replace('workingDir:', 'workDir:')).stdout).toContain('workDir');
  });

  it('searches in shards that merge', () => {
    const { completionMode, completions, template } = parse(JOB).spec;
    const [{ env, command, args, workingDir, volumeMounts }] = template.spec.containers;
    // Only an Indexed Job sets the variable, and only the volume outlives a pod.
    expect(completionMode).toBe('Indexed');
    expect(volumeMounts).toContainEqual({ name: template.spec.volumes[0].name, mountPath: workingDir });
    expect(command).toEqual(['sh', '-c']);
    const shards = Array.from({ length: completions }, (_, index) => ({
      script: args[0],
      env: { JOB_COMPLETION_INDEX: `${index}` },
    }));
    const names = env.map(({ name }) => name);
    expectShardsToMerge(names, shards, /^# +(novarace .*)/m.exec(JOB)[1]);
  });
});
