import assert from "node:assert/strict";
import { after, test } from "node:test";
import { assertSameResults, commandLineResults, launch, open, openDemo, results, settled } from "./support.js";

const browser = await launch();
after(() => browser.close());

for (const [index, demo] of ["kidney", "slide", "cohort"].entries()) {
  test(`the ${demo} demo gives the same files in the page and on the command line, on any number of cores`, async () => {
    const expected = commandLineResults("demo", demo, "--threads", "1");
    assert.deepEqual(commandLineResults("demo", demo, "--threads", "3"), expected);
    for (const cores of [1, 3]) {
      const page = await open(browser, { cores });
      await openDemo(page, index);
      assertSameResults(await results(page), expected);
      assert.deepEqual(page.mishaps, []);
      await page.close();
    }
  });
}

test("so does every other method", async () => {
  const page = await open(browser);
  await openDemo(page);
  for (const method of ["tv", "expressogram", "chromowave", "pls", "cbs", "cghseg", "glad"]) {
    await page.selectOption("[name=method]", method);
    await settled(page);
    assertSameResults(await results(page), commandLineResults("demo", "--method", method));
  }
});
