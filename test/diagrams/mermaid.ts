import { JSDOM } from 'jsdom';
import { afterAll, beforeAll, vi } from 'vitest';

/** Gives a test file Mermaid's own parser. Test files share their globals, so the window that it needs is taken back. */
export function useMermaid() {
  let mermaid: typeof import('mermaid').default;
  beforeAll(async () => {
    vi.stubGlobal('window', new JSDOM().window);
    mermaid = (await import('mermaid')).default;
    mermaid.initialize({});
  });
  afterAll(() => vi.unstubAllGlobals());
  return async (text: string) => (await mermaid.mermaidAPI.getDiagramFromText(text)).db;
}

/** A parsed label as it is shown. The parser keeps character codes in a private spelling until it draws them. */
export const shown = (label: string) =>
  label.replaceAll('<br/>', ' ').replace(/ﬂ°°(\d+)¶ß/g, (_, code) => String.fromCodePoint(Number(code)));
