import { join } from 'node:path';
import { expect, it } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { loadPlugins } from '../../src/plugins/load.ts';
import { PluginError } from '../../src/plugins/plugin.ts';
import { sandbox } from '../support.ts';

it.each([
  ['export default {', InputError],
  ["import './absent.js';", InputError],
  ["import 'absent-package';", InputError],
  ["throw new Error('Cannot find module of mine, a ParseError');", PluginError],
  ['throw null;', PluginError],
])('blames the input only if the code cannot be found or parsed: %s', (code, Expected) => {
  const { folder, write } = sandbox();
  expect(() => loadPlugins([join(folder, write('p.ts', code))])).toThrow(Expected);
});
