import { extname } from 'node:path';
import { type OutputKind, writeOutput } from '../base/files.ts';
import { NOVA_TEST_SIGNATURE, renderNovaTest } from '../nova-test/render.ts';
import { requireWhole } from '../trace/file.ts';
import type { Trace } from '../trace/trace.ts';
import { renderHtml } from './html.ts';
import { MERMAID_SIGNATURE, renderMermaid } from './mermaid.ts';
import { PERFETTO_SIGNATURE, renderPerfetto } from './perfetto.ts';
import { renderText, TEXT_SIGNATURE } from './text.ts';

export const VIEW_FORMATS = ['html', 'text', 'mermaid', 'perfetto', 'nova-test'] as const;
export type ViewFormat = (typeof VIEW_FORMATS)[number];

interface Exporter {
  readonly render: (trace: Trace, origin: string) => string;
  readonly extensions: readonly string[];
  readonly mark: OutputKind['mark'];
}

/** Only a page has something before its mark. A document that quotes a diagram is not that diagram. */
const PAGE_MARK = /^.{0,214}<meta name="generator" content="novarace">/s;

const EXPORTERS: Record<ViewFormat, Exporter> = {
  html: { render: renderHtml, extensions: ['.html', '.htm'], mark: PAGE_MARK },
  text: { render: renderText, extensions: ['.txt'], mark: TEXT_SIGNATURE },
  mermaid: { render: renderMermaid, extensions: ['.mmd', '.mermaid'], mark: MERMAID_SIGNATURE },
  perfetto: { render: renderPerfetto, extensions: ['.json', '.pftrace'], mark: PERFETTO_SIGNATURE },
  'nova-test': { render: renderNovaTest, extensions: ['.py'], mark: NOVA_TEST_SIGNATURE },
};

/** The format that a file's extension suggests, and otherwise html. */
export function formatFor(path: string): ViewFormat {
  const extension = extname(path).toLowerCase();
  return VIEW_FORMATS.find((format) => EXPORTERS[format].extensions.includes(extension)) ?? 'html';
}

/** `origin` names the trace in an error. */
export function renderView(trace: Trace, format: ViewFormat, origin = 'trace'): string {
  if (format === 'nova-test') requireWhole(trace, origin);
  return EXPORTERS[format].render(trace, origin);
}

export function writeView(trace: Trace, format: ViewFormat, path: string, origin?: string): void {
  const text = renderView(trace, format, origin);
  writeOutput(path, { name: `an earlier ${format} export`, mark: EXPORTERS[format].mark }, text);
}
