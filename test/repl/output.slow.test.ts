import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import stringWidth from 'string-width';
import { expect, it } from 'vitest';
import { MAIN } from '../support.ts';

const repl = (input, COLUMNS = '', ...flags) =>
  spawnSync(process.execPath, [MAIN, 'repl', ...flags], { input, encoding: 'utf8', env: { ...process.env, COLUMNS } })
    .stdout;

it('names the cores when they run out, in why too', () => {
  const script = readFileSync(new URL('../fixtures/quota.repl', import.meta.url), 'utf8');
  const [run, why] = repl(`${script}\nwhy c\n`, '', '--set', 'quota.cores=8').split('> why c');
  for (const text of [run, why]) expect(text).toContain('uses 8 of 8 cores and asks for 4 more');
});

it('fits its output to COLUMNS, and loses no word', () => {
  const script =
    'boot 服务器 large web\nboot b web\nrun\nmigrate b\nrun\nhosts\nservers\nwhy b\nbranches\nhelp\nconfig\n';
  const words = (text) => new Set(text.split(/:?\s+/));
  const whole = repl(script);
  expect(whole).toMatch(/^h1 .* 4\/128 vCPU, 8192\/23808 MB, 80\/200 GB /m);
  for (const width of [40, 80, 130]) {
    const fitted = repl(script, String(width));
    expect(fitted.split('\n').filter((line) => stringWidth(line) > width)).toEqual([]);
    expect(words(fitted)).toEqual(words(whole));
  }
});
