import assert from "node:assert/strict";
import { test } from "node:test";
import puppeteer from "puppeteer-core";
import { findBrowser } from "../../scripts/shell.js";
import { address } from "./support.js";

const executablePath = findBrowser("firefox");

test("the demo runs in Firefox, from file://", {
  skip: !executablePath && "Firefox is not installed",
}, async (context) => {
  const browser = await puppeteer.launch({ browser: "firefox", executablePath });
  context.after(() => browser.close());
  const page = await browser.newPage();
  page.setDefaultTimeout(120_000);
  await page.setViewport({ width: 1440, height: 900 });
  await page.goto(address);
  await (await page.waitForSelector("#demos button")).click();
  await page.waitForSelector("body[data-state=done], body[data-state=error]");
  assert.equal(await page.$eval("#message", (message) => message.textContent), "");
  await page.click("[role=tab][name=regions]");
  await page.waitForSelector("#view[aria-busy=false] table");
  assert.match(await page.$eval("#view", (view) => view.textContent), /loss.{0,40}3p|3p.{0,40}loss/);
});
