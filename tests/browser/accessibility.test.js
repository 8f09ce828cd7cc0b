import assert from "node:assert/strict";
import { after, test } from "node:test";
import axe from "axe-core";
import { drawn, launch, open, openDemo, openTab } from "./support.js";

const browser = await launch();
after(() => browser.close());

async function check(page, place) {
  const { violations } = await page.evaluate(() => axe.run({ preload: false }));
  const serious = violations.filter(({ impact }) => ["serious", "critical"].includes(impact));
  assert.deepEqual(
    serious.map(({ id, nodes }) => `${place}: ${id} at ${nodes[0].html}`),
    [],
  );
  const overflow = await page.evaluate(() =>
    [...document.querySelectorAll("body, main, aside")].map((each) => each.scrollWidth - each.clientWidth),
  );
  assert.deepEqual(overflow, [0, 0, 0], `${place} is wider than the screen`);
}

async function checkTabs(page) {
  for (const tab of await page.getByRole("tab").allTextContents()) {
    await openTab(page, tab);
    await check(page, tab);
  }
}

for (const [colorScheme, width, height] of [
  ["light", 1024, 768],
  ["dark", 3840, 2160],
]) {
  test(`every view passes axe and fits, in ${colorScheme} at ${width} pixels`, async () => {
    const page = await open(browser, { colorScheme, viewport: { width, height }, prepare: { content: axe.source } });
    await page.waitForSelector("#demos button");
    await check(page, "the first screen");
    for (const demo of [1, 2]) {
      await openDemo(page, demo);
      await checkTabs(page);
      await page.click("#new-case");
    }
    await page.click("#open-lessons");
    await drawn(page);
    await checkTabs(page);
  });
}

test("the keyboard alone opens the demo, a case and a zoom", async () => {
  const page = await open(browser);
  await page.waitForSelector("#demos button");
  const tabTo = async (selector) => {
    for (let presses = 0; presses < 200; presses++) {
      await page.keyboard.press("Tab");
      if (await page.evaluate((selector) => document.activeElement.matches(selector), selector)) return;
    }
    assert.fail(`Tab never reaches ${selector}`);
  };
  await tabTo("#demos button");
  await page.keyboard.press("Enter");
  await page.waitForSelector("body[data-state=done]");
  await tabTo("[role=tab]");
  await page.keyboard.press("ArrowRight");
  await page.waitForSelector("[name=sample]");
  await drawn(page);
  await tabTo("canvas");
  await page.keyboard.press("+");
  await page.waitForSelector("#zoom-out");
  await tabTo("[name^=accepted]");
  await page.keyboard.press("Enter");
  await page.waitForSelector("[name^=accepted][aria-pressed=true]:focus");
});
