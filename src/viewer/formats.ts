import { extname } from 'node:path';
import { refuseToOverwrite, writeFileAtomically } from '../base/files.ts';
import type { Trace } from '../trace/trace.ts';
import { renderHtml } from './html.ts';
import { MERMAID_SIGNATURE, renderMermaid } from './mermaid.ts';
import { PERFETTO_SIGNATURE, renderPerfetto } from './perfetto.ts';
import { renderText, TEXT_SIGNATURE } from './text.ts';

export const VIEW_FORMATS = ['html', 'text', 'mermaid', 'perfetto'] as const;
export type ViewFormat = (typeof VIEW_FORMATS)[number];

interface Exporter {
  readonly render: (trace: Trace) => string;
  readonly extensions: readonly string[];
  /** Found near the start of every export of this kind. */
  readonly signature: string;
}

const SIGNATURE_WITHIN = 256;

const EXPORTERS: Record<ViewFormat, Exporter> = {
  html: { render: renderHtml, extensions: ['.html', '.htm'], signature: '<meta name="generator" content="novarace">' },
  text: { render: renderText, extensions: ['.txt'], signature: TEXT_SIGNATURE },
  mermaid: { render: renderMermaid, extensions: ['.mmd', '.mermaid'], signature: MERMAID_SIGNATURE },
  perfetto: { render: renderPerfetto, extensions: ['.json', '.pftrace'], signature: PERFETTO_SIGNATURE },
};

/** The format that a file's extension suggests, and otherwise html. */
export function formatFor(path: string): ViewFormat {
  const extension = extname(path).toLowerCase();
  return VIEW_FORMATS.find((format) => EXPORTERS[format].extensions.includes(extension)) ?? 'html';
}

export function renderView(trace: Trace, format: ViewFormat): string {
  return EXPORTERS[format].render(trace);
}

export function writeView(trace: Trace, format: ViewFormat, path: string): void {
  const { signature } = EXPORTERS[format];
  // Only a page has something before its signature. A document that quotes a diagram is not that diagram.
  const isExport = (start: string): boolean =>
    format === 'html' ? start.slice(0, SIGNATURE_WITHIN).includes(signature) : start.startsWith(signature);
  refuseToOverwrite(path, isExport, `an earlier ${format} export`);
  writeFileAtomically(path, renderView(trace, format));
}
