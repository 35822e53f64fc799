import { expect, onTestFinished, test } from 'vitest';
import { confirm, flawsOf, goTo, launchBrowser, linkTo, sees, visit } from '../../support/browser.js';
import { fastRuns, injectedSlowRuns, SCALED_GAUGE } from '../../support/lincoln.js';
import { sendFiles } from '../../support/logger-files.js';
import { startService } from '../../support/service.js';

test("the Lincoln bridge's files, sent with one gauge scaled, give that gauge's alert on the page", async () => {
  const [browser, service] = await Promise.all([launchBrowser(), startService()]);
  onTestFinished(async () => void (await Promise.all([browser.close(), service.stop()])));
  await sendFiles(service, 'lincoln', '--channels', 'B*', ...fastRuns());
  const { page, errors } = await visit(browser, linkTo(service));
  await goTo(page, 'structures/lincoln/settings');
  await confirm(page, 'Close strain baseline', 'The fast runs');
  await sees(page, 'Closed, and in use');

  await goTo(page, '');
  await sendFiles(service, 'lincoln', '--channels', 'B*', injectedSlowRuns());
  await sees(page, '1 open alert');
  await sees(page, `Possible crack at ${SCALED_GAUGE}`);
  await goTo(page, 'structures/lincoln');
  await page.getByRole('link', { name: new RegExp(`${SCALED_GAUGE} ?: Change`) }).waitFor();
  expect([...(await flawsOf(page)), ...errors]).toEqual([]);
});
