import { existsSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, beforeAll, onTestFinished } from 'vitest';
import { renderHtml } from '../../src/viewer/html.ts';
import { sandbox } from '../support.ts';

const FLAGS = [
  '--disable-gpu',
  '--disable-quic',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-component-update',
  '--disable-sync',
];

export const executablePath = (process.env.PATH ?? '')
  .split(delimiter)
  .flatMap((folder) => ['chromium', 'chromium-browser'].map((name) => join(folder, name)))
  .find((path) => existsSync(path));

// Straight to stderr, since a reporter may leave out what a skipped file logs.
if (!executablePath) process.stderr.write("Skipping the viewer's browser tests: there is no chromium on PATH.\n");

/** One browser for a whole suite. It gives the way to open a trace, or a page's text. */
export function useBrowser() {
  let browser: Awaited<ReturnType<typeof chromium.launch>>;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath, args: FLAGS });
  }, 120_000);
  afterAll(() => browser?.close(), 120_000);

  /** `incidents` collects console messages, errors, dialogs and requests for anything but the file itself. */
  return async function open(trace, options = {}) {
    const path = join(sandbox().folder, 'trace.html');
    writeFileSync(path, typeof trace === 'string' ? trace : renderHtml(trace));
    const url = pathToFileURL(path).href;
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 }, offline: true, ...options });
    onTestFinished(() => page.close());
    page.setDefaultTimeout(15_000);
    const incidents = [];
    page.on('console', (message) => incidents.push(message.text()));
    page.on('pageerror', (error) => incidents.push(error.message));
    page.on('request', (request) => request.url().split('#')[0] !== url && incidents.push(request.url()));
    page.on('dialog', (dialog) => incidents.push(dialog.message()) && dialog.dismiss());
    await page.goto(url);
    const selected = async () => Number(await page.textContent('[aria-current] .number'));
    return {
      page,
      incidents,
      selected,
      texts: (selector) => page.locator(selector).allTextContents(),
      async press(key) {
        await page.keyboard.press(key);
        return selected();
      },
      /** Saves a picture in the folder that `SCREENSHOTS` names, if it names one. */
      async shoot(name) {
        const folder = process.env.SCREENSHOTS;
        if (folder) await page.screenshot({ path: join(folder, `${name}-${page.viewportSize().width}.png`) });
      },
    };
  };
}
