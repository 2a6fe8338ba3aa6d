import { expect, it } from 'vitest';
import { boot, host, SMALL, sandbox } from '../support.ts';

const SPEC = 'extra spec "hw:pmem=4GB" of flavor "odd" is not modelled';
const OPTION = 'option DEFAULT.reserved_huge_pages is not modelled';
const ignoring = {
  config: { DEFAULT: { reserved_huge_pages: 'x' } },
  hosts: [host('h1')],
  flavors: { odd: { ...SMALL.small, extra_specs: { 'hw:pmem': '4GB' } } },
  steps: [boot('a', { flavor: 'odd' })],
};

it('tells what is ignored from a scenario, its trace and its shards', { timeout: 120_000 }, () => {
  const { novarace, write } = sandbox();
  const file = write('cloud.json', ignoring);
  const shardOf = (command: string) =>
    write(`${command}.json`, novarace(command, file, '--runs', '2', '--shard', '1/1', '--json').stdout);
  const commands = [
    ['run', file, '--trace', 'trace.json'],
    ['replay', 'trace.json'],
    ['view', 'trace.json', '-o', 'trace.html'],
    ...['check', 'outcomes', 'simulate'].map((command) => ['merge', shardOf(command)]),
  ];
  for (const words of commands) {
    const { status, stderr } = novarace(...words);
    const lines = stderr.trim().split('\n');
    expect([words, status, lines]).toEqual([words, 0, [OPTION, SPEC].map((text) => expect.stringContaining(text))]);
  }
});
