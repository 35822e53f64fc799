import axe from 'axe-core';
import { type Browser, chromium, type Page } from 'playwright-core';
import { ADMIN_TOKEN, type RunningService } from './service.js';
import { findProgram } from './tools.js';

export const DESKTOP = { viewport: { width: 1280, height: 800 }, colorScheme: 'light' } as const;
export const PHONE = { viewport: { width: 360, height: 740 }, colorScheme: 'dark' } as const;

export function launchBrowser() {
  return chromium.launch({ executablePath: findProgram('chromium') });
}

export function linkTo({ url }: RunningService, token = ADMIN_TOKEN) {
  return `${url}/#token=${token}`;
}

/** Opens an address in a fresh profile. `errors` gathers console errors, exceptions and requests to other origins. */
export async function visit(browser: Browser, address: string, device: typeof DESKTOP | typeof PHONE = DESKTOP) {
  const page = await browser.newPage(device);
  page.setDefaultTimeout(60_000);
  const errors: string[] = [];
  page.on('console', (message) => message.type() === 'error' && errors.push(message.text()));
  page.on('pageerror', (error) => errors.push(String(error)));
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(address).origin) errors.push(`Asked for ${request.url()}`);
  });
  await page.goto(address);
  return { page, errors };
}

export async function goTo(page: Page, view: string) {
  await page.evaluate((hash) => location.assign(hash), `#/${view}`);
}

/** Waits until the page shows a text. */
export function sees(page: Page, text: string | RegExp, timeout?: number) {
  return page.getByText(text).filter({ visible: true }).first().waitFor({ timeout });
}

export function press(page: Page, name: string) {
  return page.getByRole('button', { name, exact: true }).first().click();
}

/** Presses a button that opens a dialog, and confirms it with a comment. */
export async function confirm(page: Page, name: string, comment: string) {
  await press(page, name);
  const dialog = page.getByRole('dialog');
  await dialog.getByLabel('Comment').fill(comment);
  await dialog.getByRole('button', { name }).click();
}

/** Serious and critical violations of accessibility, and a page wider than its screen. */
export async function flawsOf(page: Page) {
  await page.getByText('Loading…').first().waitFor({ state: 'detached' });
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>('axe.run({ resultTypes: ["violations"] })');
  const flaws = violations
    .filter(({ impact }) => impact === 'serious' || impact === 'critical')
    .map(({ id, nodes }) => `${id}: ${nodes[0].html}`);
  const overflows = await page.evaluate(() => document.documentElement.scrollWidth > innerWidth);
  return overflows ? [...flaws, 'The page scrolls sideways.'] : flaws;
}
