import { execSync } from 'node:child_process';
import { fileURLToPath } from 'node:url';
import { describe, expect, it } from 'vitest';
import { MAIN, sandbox } from '../support.ts';

const fixture = (name: string) => fileURLToPath(new URL(`../fixtures/verdicts/${name}`, import.meta.url));

describe('the line that says how to replay', () => {
  it.each([
    ['long-name.json', []],
    ['dash-name.json', ['--out', '.']],
    ['slip.yaml', ['--out', "it's here", '--plugin', fixture('all-placed.mjs'), '--property', 'all-placed']],
  ])('runs as printed, for %s', (name, flags) => {
    const { folder, novarace } = sandbox();
    const [, rest] = /^Replay: novarace (.*)$/m.exec(novarace('check', fixture(name), '--runs', '20', ...flags).stdout);
    const output = execSync(`"${process.execPath}" "${MAIN}" ${rest} || true`, { cwd: folder, encoding: 'utf8' });
    expect(output).toMatch(/\nreproduced\n$/);
  });
});
