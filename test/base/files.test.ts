import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, expect, test } from 'vitest';
import { loadTextFile, readTextFile, signed, writeFileAtomically, writeOutput } from '../../src/base/files.ts';
import { refusal } from '../scenario/sample.ts';

const folder = mkdtempSync(join(tmpdir(), 'novarace-'));
afterAll(() => rmSync(folder, { recursive: true }));

function saved(bytes: Buffer | string) {
  writeFileSync(join(folder, 'file'), bytes);
  return join(folder, 'file');
}

test('UTF-8 and UTF-16 are read, without their BOM', () => {
  const text = '\uFEFFname: é\uFFFD';
  for (const bytes of [Buffer.from(text), Buffer.from(text, 'utf16le'), Buffer.from(text, 'utf16le').swap16()]) {
    expect(loadTextFile(saved(bytes), 100)).toMatchObject({ text: 'name: é\uFFFD', hasBom: true });
  }
  expect(loadTextFile(saved('name: é\uFFFD'), 100)).toMatchObject({ text: 'name: é\uFFFD', hasBom: false });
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
  for (const bytes of [Buffer.from('café', 'latin1'), Buffer.from('ab', 'utf16le'), Buffer.from('fffe610062', 'hex')]) {
    expect(refusal(() => readTextFile(saved(bytes), 9))).toContain('Save it as UTF-8');
  }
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

const PLAIN = { name: 'a list', mark: /^list/ };
const SIGNED = { name: 'a note', mark: '# note ', whenEdited: 'it was edited' };
const LONG_NOTE = signed(SIGNED, 'line\n'.repeat(20_000));

test.each([
  ['a blank file', PLAIN, ' \n'],
  ['its own kind', PLAIN, 'list of old'],
  ['an unedited file', SIGNED, LONG_NOTE],
  ['an unedited file with CRLF', SIGNED, LONG_NOTE.replaceAll('\n', '\r\n')],
])('an output replaces %s', (_, kind, earlier) => {
  const path = saved(earlier);
  writeOutput(path, kind, 'new');
  expect(readFileSync(path, 'utf8')).toBe('new');
});

test.each([
  ['another kind', PLAIN, 'my list', 'is not a list'],
  ['a file that only starts blank', PLAIN, `${'\n'.repeat(2000)}mine`, 'is not a list'],
  ['a file that quotes the mark', SIGNED, `see ${LONG_NOTE}`, 'is not a note'],
  ['a file edited at its end', SIGNED, `${LONG_NOTE}mine`, 'it was edited'],
])('an output leaves alone %s', (_, kind, earlier, cause) => {
  const path = saved(earlier);
  expect(refusal(() => writeOutput(path, kind, 'new'))).toContain(`${cause}, so it was left alone`);
  expect(readFileSync(path, 'utf8')).toBe(earlier);
});
