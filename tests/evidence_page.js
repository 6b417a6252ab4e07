// Uses the evidence page in Chromium as a moderator would.
// Arguments: the page, the page of a match of bomb, then the names in the first, the cheat's first.

const assert = require("node:assert/strict");
const { pathToFileURL } = require("node:url");
const { chromium } = require("playwright-core");

const [file, bombFile, ...names] = process.argv.slice(2);

async function open(browser, path, options, use) {
  const page = await browser.newPage(options);
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("console", (message) => message.type() === "error" && faults.push(message.text()));
  page.on("request", (request) => request.isNavigationRequest() || faults.push(`fetched ${request.url()}`));
  await page.goto(pathToFileURL(path).href);
  await use({
    page,
    text: (selector) => page.locator(selector).first().textContent(),
    time: async () => Number(await page.inputValue("#scrub")),
    picture: (id) => page.evaluate((id) => document.getElementById(id).toDataURL(), id),
    colours: (id) => page.evaluate((id) => {
      const canvas = document.getElementById(id);
      return new Set(new Uint32Array(canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data.buffer)).size;
    }, id),
  });
  assert.deepEqual(faults, []);
  await page.close();
}

async function reviewFindings({ page, text, time, picture, colours }) {
  const listed = await page.locator(".player bdi").allTextContents();
  assert.deepEqual(listed.toSorted(), [...names, "ada"].toSorted());
  assert.equal(listed[0], names[0]);
  assert.match(await text(".finding"), /\(people: /);

  await page.locator(".check", { hasText: "snapping" }).click();
  const seen = new Set();
  for (const jump of await page.locator(".jump").all()) {
    await jump.click();
    const [minutes, seconds] = (await jump.textContent()).split(":").map(Number);
    assert.ok(Math.abs(await time() - minutes * 60 - seconds) < 0.05);
    assert.match(await text("#shot"), /^Shot \d+, \w+: (hit|missed)/);
    seen.add(await picture("sight"));
  }
  assert.equal(seen.size, 5);
  for (const id of ["world", "map", "sight", "chart", "picture", "honest-picture"]) assert.ok(await colours(id) > 20, `${id} is blank`);
  assert.notEqual(await picture("picture"), await picture("honest-picture"));

  const shot = await text("#shot");
  await page.click("#next");
  assert.notEqual(await text("#shot"), shot);
  await page.keyboard.press("ArrowLeft");
  assert.equal(await text("#shot"), shot);

  for (const player of await page.locator(".player").all()) {
    await player.click();
    for (const check of await page.locator(".check").all()) {
      await check.click();
      assert.ok(await page.locator(".jump").count() > 0, `${await check.textContent()} has no moments`);
    }
  }
  await page.locator(".player", { hasText: "ada" }).click();
  assert.match(await text("#shot"), /2\.00° right of an enemy, 9 m away/);
  assert.ok(await page.locator("#stage").isHidden());
  assert.equal(await page.evaluate(() => window.hit), undefined);
}

async function moveAbout({ page, text, time, picture }) {
  await page.locator("#timeline").click();
  assert.ok(Math.abs(await time() - 60) < 2);
  await page.locator("#scrub").fill("30");
  assert.equal(await text("#clock"), "0:30.00");

  await page.keyboard.press("/");
  await page.keyboard.type("1+");
  assert.equal(await page.locator(".player:visible").count(), 1);
  await page.keyboard.press("Enter");
  assert.deepEqual([await text("#name"), await time()], ["=1+1", 30]);

  // Space plays, also while a button has the focus.
  const map = await picture("map");
  await page.focus("#next-kill");
  await page.keyboard.press("Space");
  await page.waitForFunction(() => Number(document.getElementById("scrub").value) > 31);
  await page.keyboard.press("Space");
  assert.deepEqual([await text("#play"), await text("#name")], ["Play", "=1+1"]);
  assert.notEqual(await picture("map"), map);

  await page.keyboard.press(".");
  assert.equal(await text("#feed > :last-child bdi"), await text("#name"));
  assert.match(await text("#shot"), /: hit /);

  const eyes = await picture("world");
  await page.keyboard.down("s");
  await page.waitForFunction((eyes) => document.getElementById("world").toDataURL() !== eyes, eyes);
  await page.keyboard.up("s");
  await page.waitForFunction(() => location.hash.includes("camera=free"));
  const state = async () => [await text("#name"), await text("#clock"), await text("#shot"), await page.inputValue("#camera")];
  const before = await state();
  await page.reload();
  assert.deepEqual(await state(), before);
}

async function followBomb({ page, text }) {
  assert.ok(await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth), "it scrolls sideways");
  await page.locator("#scrub").fill(await page.getAttribute("#scrub", "min"));
  await page.tap("#next-round");
  assert.match(await text("#score"), /red: 0.*blue: 0.*round 1 · freeze/);
  await page.tap("#next-round");
  const [, winner] = /^(red|blue) wins round 1$/.exec(await text("#result"));
  assert.match(await text("#score"), new RegExp(`${winner}: 1`));
  assert.match(await text("#feed"), new RegExp(`${winner} wins the round: `));
}

(async () => {
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-background-networking"] });
  const laptop = { viewport: { width: 1366, height: 768 } };
  try {
    await open(browser, file, laptop, reviewFindings);
    await open(browser, file, laptop, moveAbout);
    await open(browser, bombFile, { viewport: { width: 390, height: 844 }, hasTouch: true, isMobile: true }, followBomb);
  } finally {
    await browser.close();
  }
})();
