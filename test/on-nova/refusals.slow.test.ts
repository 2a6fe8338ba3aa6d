import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { replay, run } from '../../src/library/index.ts';
import { boot, host, SMALL, sandbox } from '../support.ts';

const TRACE = 'test/formats/1/run.json';

it.each([
  ['run', '--live'],
  ['run', '--trace=out.json'],
  ['run', '--release=zed'],
  ['replay', '--quirk=error_servers=ignore'],
])('%s refuses %s together with --nova', (command, flag) => {
  const { status, stderr } = sandbox().novarace(command, 'stuck-build', '--nova', 'nowhere', flag);
  expect(stderr).toContain(`cannot be used with option '${flag.split('=')[0]}`);
  expect(status).toBe(2);
});

it('refuses the same in the library', async () => {
  await expect(run('stuck-build', { nova: 'nowhere', live: true })).rejects.toThrow('"live" cannot be used');
  await expect(replay(TRACE, { nova: 'nowhere', release: 'zed' })).rejects.toThrow('"release" cannot be used');
});

it('refuses what the bridge cannot run before it looks for Nova', async () => {
  const steps = [{ parallel: [boot('a'), boot('b', { scheduler_hints: { same_host: ['a'] } })] }];
  const running = run({ hosts: [host('h1')], flavors: SMALL, steps }, { nova: 'nowhere', onWarning() {} });
  await expect(running).rejects.toThrow('real Nova cannot run the hint of b that names a');
});

it('gives no verdict, in one line, when Nova dies', () => {
  const { folder, novarace, write } = sandbox();
  const script = `#!/bin/sh\necho '{"version": "26.2.2"}'\nprintf 'Traceback\\n  at here\\nMemoryError\\n' >&2\n`;
  chmodSync(join(folder, write('python', script)), 0o755);
  const { status, stdout, stderr } = novarace('run', 'split-affinity-group', '--nova', './python');
  expect({ status, stdout, stderr }).toEqual({
    status: 3,
    stdout: '',
    stderr: './python ended without an answer: MemoryError\n',
  });
});
