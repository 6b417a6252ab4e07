// Uses the evidence page in Chromium as a reviewer would. Arguments: the page, then the names in it, the cheat's first.

const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [file, ...names] = process.argv.slice(2);

async function review(page) {
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(`fetched ${request.url()}`));
  await page.goto(pathToFileURL(file).href);
  const text = (selector) => page.locator(selector).first().textContent();
  const time = async () => Number(await page.inputValue("#scrub"));
  const picture = (id) => page.evaluate((id) => document.getElementById(id).toDataURL(), id);
  const colours = (id) => page.evaluate((id) => {
    const canvas = document.getElementById(id);
    return new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size;
  }, id);

  const listed = await page.locator(".player bdi").allTextContents();
  assert.deepEqual(listed.toSorted(), [...names, "ada"].toSorted());
  assert.equal(listed[0], names[0]);
  assert.equal(await page.evaluate(() => window.hit), undefined);
  assert.match(await text(".finding"), /\(people: /);

  const seen = new Set();
  for (const jump of await page.locator(".finding", { hasText: "Snaps" }).locator(".jump").all()) {
    await jump.click();
    const [minutes, seconds] = (await jump.textContent()).split(":").map(Number);
    assert.ok(Math.abs(await time() - minutes * 60 - seconds) < 0.05);
    assert.match(await text("#shot"), /^Shot \d+ of \d+, \w+: (hit|missed)/);
    seen.add(await picture("sight"));
  }
  assert.equal(seen.size, 5);
  for (const id of ["map", "sight", "chart"]) assert.ok(await colours(id) > 20, `${id} is blank`);

  const shot = await text("#shot");
  await page.click("#next");
  assert.notEqual(await text("#shot"), shot);
  await page.keyboard.press("ArrowLeft");
  assert.equal(await text("#shot"), shot);

  await page.locator("#timeline").click();
  assert.ok(Math.abs(await time() - 60) < 2);
  await page.locator("#scrub").fill("30");
  assert.equal(await text("#clock"), "0:30.00");
  const map = await picture("map");
  await page.click("#play");
  await page.waitForFunction(() => Number(document.getElementById("scrub").value) > 31);
  await page.click("#play");
  assert.equal(await text("#play"), "Play");
  assert.notEqual(await picture("map"), map);

  for (const player of await page.locator(".player").all()) await player.click();
  await page.locator(".player", { hasText: "ada" }).click();
  assert.match(await text("#shot"), /2\.00° right of an enemy 9 m away/);
  assert.ok(await page.locator("#above").isHidden());
  assert.deepEqual(faults, []);
}

(async () => {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-background-networking"] });
  try {
    await review(await browser.newPage({ viewport: { width: 1440, height: 950 } }));
  } finally {
    await browser.close();
  }
})();
