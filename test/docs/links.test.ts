import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DOCS, PAGES, ROOT, read } from './pages.ts';

describe('links', () => {
  const prose = (path) => read(path).replace(/^```[\s\S]*?^```$/gm, '');

  /** As GitHub derives them from headings. */
  function anchorsOf(path) {
    const slugs = [...prose(path).matchAll(/^#+ (.*)$/gm)].map(([, heading]) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_ -]/gu, '')
        .replaceAll(' ', '-'),
    );
    return slugs.map((slug, at) => {
      const earlier = slugs.slice(0, at).filter((other) => other === slug).length;
      return earlier > 0 ? `${slug}-${earlier}` : slug;
    });
  }

  function linksOf(page) {
    const text = prose(join(ROOT, page)).replace(/`[^`\n]*`/g, '');
    return [...text.matchAll(/\]\((?![a-z]+:)([^)\s]+)\)/g)].map(([, target]) => target);
  }

  it.each(PAGES)('in %s resolve', (page) => {
    const broken = linksOf(page).filter((target) => {
      const [file, anchor] = target.split('#');
      const path = file ? join(ROOT, dirname(page), file) : join(ROOT, page);
      return !existsSync(path) || (anchor !== undefined && !anchorsOf(path).includes(anchor));
    });
    expect(broken).toEqual([]);
  });

  it('lead from the README to every page', () => {
    expect(linksOf('README.md')).toEqual(expect.arrayContaining(DOCS));
  });
});
