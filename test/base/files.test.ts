import { mkdtempSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { readTextFile, writeFileAtomically } from '../../src/base/files.ts';
import { refusal } from '../scenario/sample.ts';

const folder = mkdtempSync(join(tmpdir(), 'novarace-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(bytes: Buffer | string) {
  writeFileSync(join(folder, 'file'), bytes);
  return join(folder, 'file');
}

test('UTF-8 and UTF-16 are read, without their BOM', () => {
  const text = '\uFEFFname: é';
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
    expect(readTextFile(saved(bytes), 100)).toBe('name: é');
  }
});

test('a file may be as long as the limit and no longer', () => {
  const text = 'abc'.repeat(50_000);
  expect(readTextFile(saved(text), text.length)).toBe(text);
  expect(refusal(() => readTextFile(saved(text), text.length - 1))).toContain('larger than the limit');
});

test('what is not a text file is refused with its cause', () => {
  expect(refusal(() => readTextFile(join(folder, 'absent'), 9))).toContain(
    'absent: cannot read the file: no such file',
  );
  expect(refusal(() => readTextFile(folder, 9))).toContain('it is a directory');
  expect(refusal(() => readTextFile(saved('a\0b'), 9))).toContain('binary');
  expect(refusal(() => readTextFile(saved(Buffer.from([0x89, 0x50])), 9))).toContain('binary');
});

test('writing creates folders, replaces the file and leaves nothing else', () => {
  const path = join(folder, 'a', 'b', 'out.json');
  writeFileAtomically(path, 'first');
  writeFileAtomically(path, 'second');
  expect(readTextFile(path, 9)).toBe('second');
  expect(readdirSync(join(folder, 'a', 'b'))).toEqual(['out.json']);
  expect(refusal(() => writeFileAtomically(join(path, 'x'), ''))).toContain('is not a directory');
  expect(refusal(() => writeFileAtomically(folder, ''))).toContain('it is a directory');
});
