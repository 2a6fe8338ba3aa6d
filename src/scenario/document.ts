import {
  Composer,
  type CST,
  isAlias,
  isMap,
  isNode,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type Node,
  type Pair,
  Parser,
  type Scalar,
  type YAMLMap,
} from 'yaml';
import { InputError } from '../base/errors.ts';
import { printable, quoted } from '../base/printable.ts';
import { LIMITS } from './limits.ts';
import type { Locate, Path } from './problems.ts';
import { isMapping } from './values.ts';

interface Source {
  readonly value: unknown;
  readonly locate: Locate;
}

const TOO_DEEP = `values are nested deeper than the limit of ${LIMITS.nesting}.`;

type Fail = (node: Node, cause: string) => never;

/** `007`, `1.10` and `True` stay text: a name needs its spelling, and a number or flag is read from text too. */
function scalarValue({ value, source }: Scalar): unknown {
  return value === null || String(value) === source ? value : source;
}

const keyText = ({ key }: Pair): string | undefined => (isScalar(key) ? key.source : undefined);

/** Turns nodes into plain data, counting what aliases stand for without expanding them. */
function plainValue(root: unknown, fail: Fail): unknown {
  const anchors = new Map<string, { value: unknown; size: number }>();
  let written = 0;
  let aliased = 0;

  const mapping = (node: YAMLMap, depth: number): unknown => {
    const own = new Map<string, unknown>();
    const merged = new Map<string, unknown>();
    for (const pair of node.items) {
      const place = isNode(pair.key) ? pair.key : node;
      const resolved = convert(pair.key, depth);
      const key = keyText(pair) ?? (typeof resolved === 'object' ? fail(place, 'a key must be text.') : `${resolved}`);
      if (own.has(key)) fail(place, `the key ${quoted(key)} is given twice.`);
      const value = convert(pair.value, depth);
      if (key !== '<<' || !isScalar(place) || place.type !== 'PLAIN') own.set(key, value);
      else {
        for (const base of [value].flat()) {
          if (!isMapping(base)) fail(place, '"<<" can merge only mappings.');
          for (const [inherited, entry] of Object.entries(base))
            if (!merged.has(inherited)) merged.set(inherited, entry);
        }
      }
    }
    return Object.fromEntries([...merged, ...own]);
  };

  const convert = (node: unknown, depth: number): unknown => {
    if (!isNode(node)) return null;
    if (depth > LIMITS.nesting) fail(node, TOO_DEEP);
    if (isAlias(node)) {
      const anchor = anchors.get(node.source) ?? fail(node, `no anchor ${quoted(node.source)} ends before this alias.`);
      aliased += anchor.size;
      if (aliased > LIMITS.aliasExpansion)
        fail(node, `aliases expand past the limit of ${LIMITS.aliasExpansion} values.`);
      return anchor.value;
    }
    const before = written++ + aliased;
    let value: unknown;
    if (isMap(node)) value = mapping(node, depth + 1);
    else if (isSeq(node)) value = node.items.map((item) => convert(item, depth + 1));
    else value = scalarValue(node);
    if (node.anchor) anchors.set(node.anchor, { value, size: written + aliased - before });
    return value;
  };
  return convert(root, 0);
}

/** The start of the deepest key or item on the path that the file spells out. */
function offsetOf(root: unknown, path: Path): number {
  let node = root;
  let place = root;
  for (const key of path) {
    if (isMap(node)) {
      const pair = node.items.find((item) => keyText(item) === key);
      node = pair?.value;
      place = pair?.key ?? place;
    } else if (isSeq(node)) {
      node =
        typeof key === 'number' ? node.items[key] : node.items.find((item) => isScalar(item) && item.source === key);
      place = node ?? place;
    }
  }
  return (isNode(place) && place.range?.[0]) || 0;
}

/** What pasted text brings along, and the parser describes in terms of its own. */
const PASTED: readonly (readonly [RegExp, string])[] = [
  [/^```/m, 'remove the Markdown code fence.'],
  [/^[ \t]*\/[/*]/m, 'a comment must start with "#".'],
  [/^ *\u00a0|:\u00a0/m, 'replace the no-break space on this line with a plain space.'],
];

/** The parser's stack also holds the document and a scalar. The exact limit is checked on the values. */
const DEEPEST_STACK = LIMITS.nesting + 3;

/** Gives up as soon as the text is nested too deeply or cannot be parsed: the rest could take seconds. */
function* syntaxOf(text: string, lines: LineCounter, tooDeep: (offset: number) => never): Generator<CST.Token> {
  const parser = new Parser(lines.addNewLine);
  lines.addNewLine(0);
  for (const lexeme of new Lexer().lex(text)) {
    for (const token of parser.next(lexeme)) {
      yield token;
      if (token.type === 'error') return;
    }
    if (parser.stack.length > DEEPEST_STACK) tooDeep(parser.offset - lexeme.length);
  }
  yield* parser.end();
}

function readYaml(text: string, fileName: string): Source {
  const lineCounter = new LineCounter();
  const at = (offset: number): string => {
    const { line, col } = lineCounter.linePos(offset);
    return `${fileName}:${line}:${col}`;
  };
  const failAt = (offset: number, cause: string): never => {
    throw new InputError(printable(`${at(offset)}: ${cause}`));
  };
  const syntax = syntaxOf(text, lineCounter, (offset) => failAt(offset, TOO_DEEP));
  // The library's own check for duplicate keys takes quadratic time.
  const [first, second] = new Composer({ uniqueKeys: false, schema: 'core' }).compose(syntax, true, text.length);
  const { contents, errors = [], warnings = [] } = first ?? {};
  const error = errors[0] ?? warnings.find(({ code }) => code === 'TAG_RESOLVE_FAILED');
  if (second && !error) failAt(second.range[0], 'a second document starts here. A file holds one scenario.');
  for (const [pattern, cause] of error ? PASTED : []) {
    const offset = text.search(pattern);
    if (offset >= 0) failAt(offset, `not valid YAML or JSON: ${cause}`);
  }
  if (error) failAt(error.pos[0], `not valid YAML or JSON: ${error.message.slice(0, 200)}.`);
  const value = plainValue(contents, (node, cause) => failAt(node.range?.[0] ?? 0, cause));
  return { value, locate: (path) => at(offsetOf(contents, path)) };
}

const JSON_STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"(\s*:)?|(-?\d[\d.eE+-]*)/g;

function countKeys(value: unknown, depth: number): number {
  if (depth > LIMITS.nesting) return Number.NaN;
  if (typeof value !== 'object' || value === null) return 0;
  const entries = Object.values(value);
  return entries.reduce((sum, entry) => sum + countKeys(entry, depth + 1), Array.isArray(value) ? 0 : entries.length);
}

/** What `readYaml` would give, many times faster; undefined unless the text is JSON with no key given twice. */
function readJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text);
    let keys = 0;
    const spelt = text.replace(JSON_STRING_OR_NUMBER, (token, colon?: string, number?: string) => {
      if (colon !== undefined) keys++;
      return number === undefined || String(Number(number)) === number ? token : `"${number}"`;
    });
    if (countKeys(value, 0) !== keys) return undefined;
    return spelt === text ? value : JSON.parse(spelt);
  } catch {
    return undefined;
  }
}

/** Parses YAML or JSON into plain data, with a way to find any part's line. */
export function readDocument(content: string, fileName: string): Source {
  const text = content.replace(/\r\n?/g, '\n');
  const value = readJson(text);
  if (value === undefined) return readYaml(text, fileName);
  let positions: Source | undefined;
  const locate: Locate = (path) => {
    positions ??= readYaml(text, fileName);
    return positions.locate(path);
  };
  return { value, locate };
}
