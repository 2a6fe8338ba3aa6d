import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { expect, it } from 'vitest';
import { findInterpreter } from '../../src/bridge/interpreter.ts';
import { versionOf } from '../../src/nova/versions.ts';

// It reads the package's metadata, because importing Nova outside the bridge opens a socket.
const DESCRIBE = `
import importlib.metadata as metadata, json, sqlite3, sys
print(json.dumps({"python": "%d.%d" % sys.version_info[:2], "nova": metadata.version("nova"), "cached": json.__cached__}))`;

it.each([
  ['victoria', '3.9'],
  ['zed', '3.11'],
  ['2025.1', '3.13'],
])('%s runs Python %s, has the Nova that the model takes it for, and keeps its byte-code', async (release, python) => {
  const { command, args, env } = await findInterpreter(release, { onProgress: console.log });
  const output = execFileSync(command, [...args, '-c', DESCRIBE], {
    env: { ...process.env, PYTHONDONTWRITEBYTECODE: '1', ...env },
    encoding: 'utf8',
  });
  const found = JSON.parse(output);
  expect(found).toMatchObject({ python, nova: versionOf(release) });
  expect(existsSync(found.cached)).toBe(true);
});
