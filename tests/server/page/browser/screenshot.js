// Usage: HOSTFIT_SERVER=PROGRAM node screenshot.js FILE.png
// Takes the README's picture: the overview of a synthetic fleet.
import { startBrowser, startServer } from "./harness.js";

const server = await startServer({ synthetic: 20000 });
const browser = await startBrowser();
try {
  const page = await browser.newPage({ viewport: { width: 1360, height: 838 } });
  await page.goto(`${server.url}#token=${server.token}`);
  await page.getByText("Exact: ").waitFor({ timeout: 120_000 });
  await page.locator(".progress").waitFor({ state: "hidden" });
  await page.screenshot({ path: process.argv[2] });
} finally {
  await browser.close();
  await server.stop();
}
