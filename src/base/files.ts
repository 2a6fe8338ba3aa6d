import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import {
  type BigIntStats,
  closeSync,
  existsSync,
  lstatSync,
  mkdirSync,
  openSync,
  readSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import { getBOMEncoding, legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from './errors.ts';
import { printable } from './printable.ts';

function fileError(path: string, cause: string): InputError {
  return new InputError(printable(`${path}: ${cause}.`));
}

export function causeOf(error: unknown): string {
  const { errno = 0, code, message } = error as NodeJS.ErrnoException;
  if (code === 'EISDIR') return 'it is a directory';
  if (code === 'EEXIST' || code === 'ENOTDIR') return 'a part of its path is not a directory';
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

/** Reads in chunks, because a pipe has no size to check beforehand. */
function readJustPast(path: string, limitBytes: number): Buffer {
  let descriptor: number | undefined;
  try {
    // Standard input cannot be opened by name on Windows, nor when it is a socket.
    descriptor = path === '/dev/stdin' ? 0 : openSync(path, 'r');
    const buffer = Buffer.alloc(1 << 16);
    const chunks: Buffer[] = [];
    for (let total = 0; total <= limitBytes; ) {
      const length = readSync(descriptor, buffer);
      if (length === 0) break;
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      total += length;
    }
    return Buffer.concat(chunks);
  } catch (error) {
    throw fileError(path, `cannot read the file: ${causeOf(error)}`);
  } finally {
    if (descriptor) closeSync(descriptor);
  }
}

export interface TextFile {
  readonly path: string;
  readonly text: string;
  /** Whether a byte order mark came before the text. */
  readonly hasBom?: boolean;
}

export function loadTextFile(path: string, limitBytes: number): TextFile {
  const bytes = readJustPast(path, limitBytes);
  if (bytes.length > limitBytes) throw fileError(path, `the file is larger than the limit of ${limitBytes} bytes`);
  const text = legacyHookDecode(bytes);
  const bom = getBOMEncoding(bytes);
  // Decoding never fails: it puts U+FFFD for bad bytes, but a sound file may hold that character too.
  const isSound = bom?.startsWith('utf-16') ? bytes.length % 2 === 0 : isUtf8(bytes);
  if (!isSound || text.includes('\0')) {
    throw fileError(path, 'the file is binary or in an unknown encoding. Save it as UTF-8 text');
  }
  return { path, text, hasBom: bom !== null };
}

export function readTextFile(path: string, limitBytes: number): string {
  return loadTextFile(path, limitBytes).text;
}

/** Replaces whatever is there, so a path that the user chose goes through `writeOutput`. */
export function writeFileAtomically(path: string, text: string): void {
  try {
    mkdirSync(dirname(path), { recursive: true });
    // A rename would replace a device or pipe, such as /dev/stdout, instead of writing to it.
    if (statSync(path, { throwIfNoEntry: false })?.isFile() === false) writeFileSync(path, text);
    else writeFileAtomic.sync(path, text);
  } catch (error) {
    throw fileError(path, `cannot write the file: ${causeOf(error)}`);
  }
}

/** A kind of file that novarace writes, and how to know one again. */
export type OutputKind = PlainKind | SignedKind;

interface PlainKind {
  /** With its article, such as "a trace". */
  readonly name: string;
  /** What every such file starts with, or a pattern that its first 1,024 bytes match. */
  readonly mark: string | RegExp;
}

/** A file that its user may go on to edit. Its mark is followed by a checksum of the lines below. */
export interface SignedKind extends PlainKind {
  readonly mark: string;
  /** The cause to give once the checksum no longer fits. */
  readonly whenEdited: string;
}

const MARK_WITHIN_BYTES = 1024;
const MOST_SIGNED_BYTES = 400 * 1024 * 1024;

export function signed({ mark }: SignedKind, body: string): string {
  return `${mark}${createHash('sha256').update(body).digest('hex').slice(0, 16)}\n${body}`;
}

function statOf(path: string): BigIntStats | undefined {
  return existsSync(path) ? statSync(path, { bigint: true }) : undefined;
}

function causeToKeep(path: string, kind: OutputKind, inputs: readonly string[]): string | undefined {
  const target = statOf(path);
  if (!target?.isFile()) return undefined;
  if (inputs.map(statOf).some((input) => input?.dev === target.dev && input.ino === target.ino)) {
    return 'this file is one of the inputs';
  }
  const isSigned = 'whenEdited' in kind;
  const bytes = readJustPast(path, isSigned ? MOST_SIGNED_BYTES : MARK_WITHIN_BYTES);
  const start = bytes.toString('utf8', 0, MARK_WITHIN_BYTES);
  if (start.trim() === '' && target.size <= MARK_WITHIN_BYTES) return undefined;
  const isOfKind = typeof kind.mark === 'string' ? start.startsWith(kind.mark) : kind.mark.test(start);
  if (!isOfKind) return `this file exists and is not ${kind.name}`;
  if (!isSigned) return undefined;
  // Git on Windows changes line ends, which is no edit.
  const text = bytes.toString().replaceAll('\r\n', '\n');
  return text === signed(kind, text.slice(text.indexOf('\n') + 1)) ? undefined : kind.whenEdited;
}

/** Refuses now what `writeOutput` would refuse, for a caller with long work to do first. */
export function checkOutput(path: string, kind: OutputKind, inputs: readonly string[] = []): void {
  const cause = causeToKeep(path, kind, inputs);
  if (cause !== undefined) throw fileError(path, `${cause}, so it was left alone. Choose another name`);
}

/** A rerun may replace an earlier output of its kind, but a slip of the hand must not destroy any other file. */
export function writeOutput(path: string, kind: OutputKind, text: string, inputs: readonly string[] = []): void {
  checkOutput(path, kind, inputs);
  writeFileAtomically(path, text);
}

/** Whether this holds an earlier output of the kind, which must not be taken for that of a run that then fails. */
export function holdsOutput(path: string, kind: OutputKind, inputs: readonly string[] = []): boolean {
  const target = statOf(path);
  return target?.isFile() === true && target.size > 0 && causeToKeep(path, kind, inputs) === undefined;
}

/** Removes an earlier output of the kind, and no other file. A link stays, so that the new output goes through it. */
export function discardOutput(path: string, kind: OutputKind, inputs: readonly string[] = []): void {
  if (!holdsOutput(path, kind, inputs)) return;
  try {
    if (lstatSync(path).isSymbolicLink()) truncateSync(path);
    else rmSync(path);
  } catch (error) {
    throw fileError(path, `cannot write the file: ${causeOf(error)}`);
  }
}
