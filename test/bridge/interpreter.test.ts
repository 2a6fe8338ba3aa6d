import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { InputError } from '../../src/base/errors.ts';
import { findInterpreter } from '../../src/bridge/interpreter.ts';
import { sandbox } from '../support.ts';

const BUILT = new URL('../../dist/src/bridge/interpreter.js', import.meta.url).href;
const MIRROR = 'http://mirror.invalid/debian/';

/** Each fake logs its step, fails if `fail-STEP` exists, and waits for as long as `hold-STEP` does. */
const STEP = `#!/bin/sh
step() {
  echo "$*" >>"$FAKE/log"
  while [ -e "$FAKE/hold-$1" ]; do sleep 0.02; done
  if [ -e "$FAKE/fail-$1" ]; then cat "$FAKE/fail-$1" >&2; exit 100; fi
}`;
const APT_GET = `${STEP}
for word; do
  case $word in
    Dir::Etc::SourceList=*) source=$(cat "\${word#*=}") ;;
    Dir::Cache::Archives=*) archives=\${word#*=} ;;
    indextargets | update | install | autoclean) verb=$word ;;
  esac
done
case $verb in
  indextargets) step sources; cat "$FAKE/sources" ;;
  update)
    step update "$source"
    case $source in *vendor*) echo 'E: The repository is not signed.' >&2; exit 100 ;; esac ;;
  install)
    for name in libc nova python; do
      if [ ! -e "$archives/$name.deb" ]; then step "fetch-$name"; : >"$archives/$name.deb"; fi
    done
    printf 'dlstatus:1:%s:Retrieving\\n' 0.0 26.5 30.1 100.0 ;;
esac`;
const DPKG = `${STEP}
name=$(basename "$2" .deb)
case $name in
  libc) file=lib/x86_64-linux-gnu/ld-linux-x86-64.so.2 ;;
  nova) file=usr/lib/python3/dist-packages/nova.py ;;
  python) file=usr/bin/python3 ;;
esac
mkdir -p "$(dirname "$3/$file")"
echo begun >>"$3/$file"
step "extract-$name"
echo ended >>"$3/$file"`;

afterEach(() => {
  vi.unstubAllEnvs();
});

function script(path, text = '#!/bin/sh\n') {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text, { mode: 0o755 });
  return path;
}

async function refusal(nova) {
  const error = await findInterpreter(nova).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

function fakeDebian(sources = [`bookworm main ${MIRROR}`]) {
  const { folder, write } = sandbox();
  script(join(folder, 'bin/apt-get'), APT_GET);
  script(join(folder, 'bin/dpkg'), DPKG);
  script(join(folder, 'bin/sync'));
  write('sources', sources.map((line) => `${line}\n`).join(''));
  write('log', '');
  vi.stubEnv('PATH', `${join(folder, 'bin')}:${process.env.PATH}`);
  vi.stubEnv('FAKE', folder);
  vi.stubEnv('XDG_CACHE_HOME', join(folder, 'my cache'));
  const steps = (start = '') =>
    readFileSync(join(folder, 'log'), 'utf8')
      .split('\n')
      .filter((line) => line !== '' && line.startsWith(start));
  return {
    folder,
    write,
    steps,
    remove: (name) => rmSync(join(folder, name)),
    reaches: (step) => vi.waitUntil(() => steps(step).length > 0, { timeout: 60_000, interval: 10 }),
  };
}

/** A file that was written by one extraction, from its start to its end. */
const expectWhole = ({ env }) => expect(readFileSync(join(env.PYTHONPATH, 'nova.py'), 'utf8')).toBe('begun\nended\n');

function withProgress(nova, signal?) {
  const lines: string[] = [];
  const found = findInterpreter(nova, { signal, onProgress: (line) => lines.push(line) });
  const waits = () => vi.waitUntil(() => lines.some((line) => /^Waiting/.test(line)), { timeout: 60_000 });
  return { found, lines, waits };
}

describe.runIf(process.platform === 'linux')('a release', () => {
  it('is unpacked once, with progress, and its downloads are deleted', async () => {
    const { folder, steps } = fakeDebian();
    const { found, lines } = withProgress('zed');
    const first = await found;
    expectWhole(first);
    expect(first.command).toMatch(/my cache\/novarace\/zed-\w+\/root\/lib\/x86_64-linux-gnu\/ld-linux-x86-64.so.2$/);
    expect(first.args.at(-1)).toBe(join(first.env.PYTHONHOME, 'bin/python3'));
    expect(lines).toEqual([
      expect.stringMatching(/^Fetching Nova zed from Debian bookworm into .*my cache/),
      ...[25, 100].map((percent) => `Downloading: ${percent}%`),
      ...[25, 50, 100].map((percent) => `Unpacking 3 packages: ${percent}%`),
    ]);
    expect(readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.deb'))).toEqual([]);

    const before = steps();
    const again = withProgress('zed');
    expect(await again.found).toEqual(first);
    expect([again.lines, steps()]).toEqual([[], before]);
  });

  it.each([
    ['bullseye', ['victoria', '22', '22.0.1']],
    ['bookworm', ['Zed', '26', '26.2.2']],
    ['trixie', ['2025.1', 'epoxy', '31.0.0']],
  ])('comes from %s, signed by Debian, under each of the names %j', async (suite, names) => {
    const { steps } = fakeDebian();
    for (const name of names) expect(await findInterpreter(name)).toMatchObject({ name });
    expect(steps('update')).toEqual([
      `update deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg target=Packages] ${MIRROR} ${suite} main`,
    ]);
  });

  it('goes into ~/.cache when XDG_CACHE_HOME is empty', async () => {
    const { folder } = fakeDebian();
    vi.stubEnv('XDG_CACHE_HOME', '');
    vi.stubEnv('HOME', folder);
    expect((await findInterpreter('zed')).command).toContain(join(folder, '.cache/novarace/'));
  });

  it("passes over sources that are not Debian's archive", async () => {
    const { steps } = fakeDebian([
      'bookworm main http://vendor.invalid/debian/',
      'bookworm-security main http://mirror.invalid/debian-security/',
      'bookworm stable http://other.invalid/debian/',
      'stable main http://mirror.invalid/proxied/',
      'stable main http://mirror.invalid/proxied/',
    ]);
    expectWhole(await findInterpreter('zed'));
    expect(steps('update').map((line) => line.split(' ').at(-3))).toEqual([
      'http://vendor.invalid/debian/',
      'http://mirror.invalid/proxied/',
    ]);
  });

  it('prefers a source that names its suite, as that of an archived suite does', async () => {
    const { steps } = fakeDebian([`trixie main ${MIRROR}`, 'bullseye main http://archive.invalid/debian/']);
    await findInterpreter('victoria');
    expect(steps('update')).toEqual([expect.stringContaining('archive.invalid')]);
  });

  it("escapes a mirror's address again, as apt lists it unescaped", async () => {
    const { steps } = fakeDebian(['bookworm main file:/media/my disk #2/100%/debian/']);
    await findInterpreter('zed');
    expect(steps('update')).toEqual([expect.stringContaining(' file:/media/my%20disk%20%232/100%25/debian/ ')]);
  });

  it.each(['fetch-nova', 'extract-nova'])('resumes after an abort at %s', async (step) => {
    const { write, remove, reaches, steps } = fakeDebian();
    write(`hold-${step}`, '');
    const controller = new AbortController();
    const { found } = withProgress('zed', controller.signal);
    await reaches(step);
    controller.abort(new Error('stopped'));
    await expect(found).rejects.toBe(controller.signal.reason);
    remove(`hold-${step}`);
    expectWhole(await findInterpreter('zed'));
    expect(steps('fetch-libc')).toHaveLength(1);
  });

  it('waits for the dpkg that a killed run left behind, and then unpacks afresh', async () => {
    const { write, remove, reaches, steps } = fakeDebian();
    write('hold-extract-nova', '');
    const killed = spawn(process.execPath, ['-e', `import('${BUILT}').then((it) => it.findInterpreter('zed'))`]);
    await reaches('extract-nova');
    killed.kill('SIGKILL');
    await once(killed, 'exit');
    const next = withProgress('zed');
    await next.waits();
    remove('hold-extract-nova');
    expectWhole(await next.found);
    expect([steps('fetch-nova').length, steps('extract-nova').length]).toEqual([1, 2]);
  });

  it('is unpacked once by runs that start together, and one that waits can give up', async () => {
    const { write, remove, reaches, steps } = fakeDebian();
    write('hold-extract-nova', '');
    const first = withProgress('zed');
    await reaches('extract-nova');
    const controller = new AbortController();
    const [second, impatient] = [withProgress('zed'), withProgress('zed', controller.signal)];
    await Promise.all([second.waits(), impatient.waits()]);
    controller.abort();
    await expect(impatient.found).rejects.toBe(controller.signal.reason);
    remove('hold-extract-nova');
    expect(await second.found).toEqual(await first.found);
    expectWhole(await second.found);
    expect(steps('extract')).toHaveLength(3);
  });

  it.each([
    ['sources', 1],
    ['update', 1],
    ['fetch-nova', 2],
    ['extract-nova', 2],
  ])('passes on the cause of a failure at %s, and succeeds on the next run', async (step, fetches) => {
    const { write, remove, steps } = fakeDebian();
    write(`fail-${step}`, 'E: It went \x1b[31mwrong.\n');
    const message = await refusal('zed');
    expect(message).toMatch(/^cannot unpack Nova zed: (apt-get|dpkg) failed with status 100:\n {2}E: It went .*wrong/);
    expect(message).toContain('run the command again');
    expect(message).not.toContain('\x1b');
    remove(`fail-${step}`);
    expectWhole(await findInterpreter('zed'));
    expect(steps('fetch-nova')).toHaveLength(fetches);
  });

  it('needs apt only until it is unpacked', async () => {
    const { folder } = fakeDebian();
    const zed = await findInterpreter('zed');
    vi.stubEnv('PATH', join(folder, 'nothing'));
    expect(await findInterpreter('zed')).toEqual(zed);
    expect(await refusal('victoria')).toMatch(/apt-get is not installed\. Run novarace on Debian.*or give the path/);
  });

  it("says what to do when the sources are not Debian's", async () => {
    const { folder } = fakeDebian(['noble main http://mirror.invalid/ubuntu/']);
    expect(await refusal('zed')).toMatch(/none of this machine's apt sources is Debian's\. Run novarace on Debian/);
    expect(existsSync(join(folder, 'my cache'))).toBe(false);
  });

  it.each([
    ['log', /cannot write to .*: a part of its path is not a directory\. Set XDG_CACHE_HOME/],
    ['a:b', /Python cannot run from .*a:b.* Set XDG_CACHE_HOME/],
  ])('refuses the cache %s', async (name, message) => {
    vi.stubEnv('XDG_CACHE_HOME', join(fakeDebian().folder, name));
    expect(await refusal('zed')).toMatch(message);
  });

  it('says what to do when its Python has been deleted', async () => {
    fakeDebian();
    rmSync((await findInterpreter('zed')).args.at(-1));
    expect(await refusal('zed')).toMatch(/zed-\w+: its Python is missing\. Delete the folder/);
  });

  it('wins over a command of the same name', async () => {
    const editor = script(join(fakeDebian().folder, 'bin/zed'));
    expectWhole(await findInterpreter('zed'));
    expect((await findInterpreter(editor)).command).toBe(editor);
  });
});

describe.skipIf(process.platform === 'win32')('any other name', () => {
  it("is a path, whose link is not followed, as a virtual environment's must not be", async () => {
    const { folder } = sandbox();
    const link = join(folder, 'python');
    symlinkSync(script(join(folder, 'real')), link);
    expect(await findInterpreter(link)).toEqual({ name: link, command: link, args: [], env: {} });
  });

  it('is the first command on the PATH that can be run', async () => {
    const { folder } = sandbox();
    mkdirSync(join(folder, 'a/python'), { recursive: true });
    for (const name of ['b', 'c']) script(join(folder, name, 'python'), `#!/bin/sh\necho ${name}`);
    vi.stubEnv('PATH', ['a', 'b', 'c'].map((name) => join(folder, name)).join(':'));
    expect(execFileSync((await findInterpreter('python')).command, { encoding: 'utf8' })).toBe('b\n');
  });

  it.each(['bin/python', '.tox/functional/bin/python'])('is refused if it is a folder, with its %s', async (inside) => {
    const { folder } = sandbox();
    expect(await refusal(folder)).toMatch(/it is a directory.*tox -e functional --notest/);
    const python = script(join(folder, inside));
    expect(await refusal(folder)).toBe(`${folder}: it is a directory, not a Python. Give ${python}.`);
  });

  it('is refused if it is a file that cannot be run', async () => {
    const { folder, write } = sandbox();
    expect(await refusal(join(folder, write('setup.py', '')))).toContain('setup.py: cannot run it: permission denied');
  });

  it.each([
    ['yoga', 'Nova yoga is not among the releases that can be unpacked.'],
    ['26.1.0', 'Nova 26.1.0 is not among the releases that can be unpacked.'],
    ['patched', 'exists only in the model'],
    ['victora', 'Did you mean "victoria"?'],
    ['2025-1', 'Did you mean "2025.1"?'],
    ['', 'is neither a release of Nova nor a command on the PATH.'],
    ['no/such/python', 'no/such/python: cannot run it: no such file or directory.'],
  ])('%j is refused with the choices', async (name, cause) => {
    const message = await refusal(name);
    expect(message).toContain(cause);
    expect(message).toContain('Give victoria, zed, 2025.1 or the path of a Python that has Nova');
  });
});
