import { describe, expect, it } from 'vitest';
import { expectCurrent, matches, PAGES_ON_NOVA, PAGES_WITH_COMMANDS } from './transcripts.ts';

describe('transcripts', () => {
  it('are found', () => {
    expect(PAGES_WITH_COMMANDS).toEqual(expect.arrayContaining(['README.md', 'docs/tutorial.md', 'docs/repl.md']));
    expect(PAGES_ON_NOVA).toContain('README.md');
  });

  it('match loosely only where they say so', () => {
    expect(matches('a\n...\nd ... f\nin 1.5 s: x.739ac4.json', 'a\nb\nc\nd e f\nin 20 ms: x.00ff00.json')).toBe(true);
    expect(matches('a\nc', 'a\nb\nc')).toBe(false);
    expect(matches('a ...', 'a b\nc')).toBe(false);
    expect(matches('5 steps', '6 steps')).toBe(false);
  });

  it.each(PAGES_WITH_COMMANDS)('in %s are current', (page) => expectCurrent(page));
});
