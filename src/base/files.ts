import { closeSync, mkdirSync, openSync, readSync, statSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { getSystemErrorMap } from 'node:util';
import writeFileAtomic from 'write-file-atomic';
import { InputError } from './errors.ts';
import { printable } from './printable.ts';

function fileError(path: string, cause: string): InputError {
  return new InputError(printable(`${path}: ${cause}.`));
}

function causeOf(error: unknown): string {
  const { errno = 0, code, message } = error as NodeJS.ErrnoException;
  if (code === 'EISDIR') return 'it is a directory';
  if (code === 'EEXIST' || code === 'ENOTDIR') return 'a part of its path is not a directory';
  return getSystemErrorMap().get(errno)?.[1] ?? message;
}

/** Reads in chunks, because a pipe has no size to check beforehand. */
function readJustPast(path: string, limitBytes: number): Buffer {
  // Standard input cannot be opened by name on Windows, nor when it is a socket.
  const descriptor = path === '/dev/stdin' ? 0 : openSync(path, 'r');
  try {
    const buffer = Buffer.alloc(1 << 16);
    const chunks: Buffer[] = [];
    for (let total = 0; total <= limitBytes; ) {
      const length = readSync(descriptor, buffer);
      if (length === 0) break;
      chunks.push(Buffer.from(buffer.subarray(0, length)));
      total += length;
    }
    return Buffer.concat(chunks);
  } finally {
    if (descriptor !== 0) closeSync(descriptor);
  }
}

function decode(bytes: Buffer): string | undefined {
  const mark = bytes.toString('hex', 0, 2);
  const encoding = mark === 'fffe' ? 'utf-16le' : mark === 'feff' ? 'utf-16be' : 'utf-8';
  try {
    return new TextDecoder(encoding, { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

export function readTextFile(path: string, limitBytes: number): string {
  let bytes: Buffer;
  try {
    bytes = readJustPast(path, limitBytes);
  } catch (error) {
    throw fileError(path, `cannot read the file: ${causeOf(error)}`);
  }
  if (bytes.length > limitBytes) throw fileError(path, `the file is larger than the limit of ${limitBytes} bytes`);
  const text = decode(bytes);
  if (text === undefined || text.includes('\0')) {
    throw fileError(path, 'the file is binary or in an unknown encoding. Save it as UTF-8 text');
  }
  return text;
}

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

/** An output may replace an earlier one of its kind, but a slip of the hand must not destroy another file. */
export function refuseToOverwrite(path: string, isOwnKind: (start: string) => boolean, kind: string): void {
  let start: string;
  try {
    if (!statSync(path).isFile()) return;
    const descriptor = openSync(path, 'r');
    const buffer = Buffer.alloc(1024);
    start = buffer.toString('utf8', 0, readSync(descriptor, buffer));
    closeSync(descriptor);
  } catch {
    // What cannot be read is left for the write itself to report.
    return;
  }
  if (start.trim() === '' || isOwnKind(start)) return;
  throw new InputError(
    printable(`${path}: this file exists and is not ${kind}, so it was left alone. Choose another name.`),
  );
}
