// Opens a swarm's page in Chromium: node swarm_page.js PAGE TEXT. The page must show TEXT as it is.
const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

async function main([path, text]) {
  const args = ["--disable-background-networking", "--disable-component-update", "--disable-quic", "--disable-sync"];
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args });
  try {
    const page = await browser.newPage();
    const requests = [];
    const complaints = [];
    page.on("request", (request) => requests.push(request.url()));
    page.on("console", (message) => complaints.push(message.text()));
    await page.goto(pathToFileURL(path).href);
    assert.deepEqual([requests, complaints], [[pathToFileURL(path).href], []]);
    assert.ok((await page.innerText("body")).includes(text));
    assert.equal(await page.locator("img, script").count(), 0);

    for (const title of ["Round trip", "Snapshot age", "Commands on time", "Corrections", "Bandwidth, all"]) {
      const lines = page.locator("figure", { hasText: title }).locator('polyline[stroke-width="2"]');
      assert.ok((await lines.first().evaluate((line) => line.getBoundingClientRect().width)) > 100, title);
    }
    await page.setViewportSize({ width: 380, height: 700 });
    assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it fits a phone");
  } finally {
    await browser.close();
  }
}

main(process.argv.slice(2));
