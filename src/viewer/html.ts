import { createHash } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { packagePath } from '../base/package.ts';
import { printable } from '../base/printable.ts';
import type { Trace } from '../trace/trace.ts';
import { viewModelOf } from './view-model.ts';

/** The build bundles ./page. */
function bundled(name: string): string {
  return readFileSync(packagePath('dist', 'viewer', name), 'utf8');
}

function hashSource(text: string): string {
  return `'sha256-${createHash('sha256').update(text).digest('base64')}'`;
}

/** One page that shows a trace, and needs no other file and no network. */
export function renderHtml(trace: Trace): string {
  const script = bundled('main.js');
  const style = bundled('main.css');
  const policy = [
    "default-src 'none'",
    `script-src ${hashSource(script)}`,
    `style-src ${hashSource(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  // Users' text is only ever in here, and without a "<" it cannot end the element. A page may be piped
  // to a terminal, too, and JSON leaves some control characters as they are.
  const data = printable(JSON.stringify(viewModelOf(trace))).replaceAll('<', '\\u003c');
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="generator" content="novarace">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>novarace</title>
<style>${style}</style>
</head>
<body>
<noscript>This page needs JavaScript to draw the trace.</noscript>
<script type="application/json" id="trace">${data}</script>
<script>${script}</script>
</body>
</html>
`;
}
