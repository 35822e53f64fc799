import { chromium, type Page } from 'playwright-core';
import { onTestFinished } from 'vitest';
import { findProgram } from '../../support/tools.js';
import type { NodeRed } from './node-red.js';

/** Logs in to the editor in Chromium, which is closed when the test ends. */
export async function openEditor({ url, username, password }: NodeRed) {
  const browser = await chromium.launch({ executablePath: findProgram('chromium') });
  onTestFinished(() => browser.close());
  const page = await browser.newPage({ viewport: { width: 1500, height: 900 } });
  page.setDefaultTimeout(60_000);
  const errors: string[] = [];
  const foreignRequests: string[] = [];
  page.on('pageerror', (error) => errors.push(error.message));
  await page.route(
    (address) => address.origin !== url,
    (route) => {
      foreignRequests.push(route.request().url());
      return route.abort();
    },
  );
  await page.goto(url);
  await page.fill('#node-dialog-login-username', username);
  await page.fill('#node-dialog-login-password', password);
  await page.click('#node-dialog-login-submit');
  await page.waitForSelector('.red-ui-flow-node');
  return { page, errors, foreignRequests, ...actionsOn(page) };
}

function actionsOn(page: Page) {
  const node = (id: string) => page.locator(`g[id="${id}"]`);
  return {
    showTab: (label: string) => page.locator('#red-ui-workspace-tabs a', { hasText: label }).click(),
    press: (id: string) => node(id).locator('.red-ui-flow-node-button-button').click(),
    status: (id: string) => node(id).locator('.red-ui-flow-node-status-label').textContent(),
    edit: (id: string) => node(id).locator('.red-ui-flow-node').dblclick({ force: true }),
    choices: (name: string) => page.locator(`#spanwatch-${name}-choices option`).allTextContents(),
  };
}
