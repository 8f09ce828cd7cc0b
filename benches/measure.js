// Times one job, stage by stage, on the command line and in Chromium. Times are seconds; memory is MB, and Linux only.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { availableParallelism } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { commandLine } from "../scripts/shell.js";
import { drawn, launch, open, saved, savedFromMenu, settled } from "../tests/browser/support.js";
import { folder } from "./inputs.js";

export const now = () => performance.now() / 1000;

function kilobytes(path, field) {
  try {
    return Number(new RegExp(`^${field}:\\s+(\\d+)`, "m").exec(readFileSync(path, "utf8"))?.[1] ?? 0);
  } catch {
    return 0;
  }
}

/** The seconds spent in each stage, from `[name, start]` marks. */
function durations(marks) {
  const stages = {};
  marks.slice(1).forEach(([, time], index) => {
    const [name, start] = marks[index];
    if (name) stages[name] = (stages[name] ?? 0) + time - start;
  });
  return stages;
}

export async function timeCommand(command, args) {
  const start = now();
  const child = spawn(command, args);
  const result = { marks: [], memory: 0, output: "", errors: "" };
  child.stdout.on("data", (text) => (result.output += text));
  createInterface(child.stderr).on("line", (line) => {
    result.errors += `${line}\n`;
    if (line.endsWith("…")) result.marks.push([line.slice(0, -1), now()]);
  });
  const watch = setInterval(
    () => (result.memory = Math.max(result.memory, kilobytes(`/proc/${child.pid}/status`, "VmHWM") / 1000)),
    10,
  );
  const [status] = await once(child, "close").catch(() => [1]);
  clearInterval(watch);
  return { ...result, failed: status !== 0, total: now() - start, stages: durations([...result.marks, ["", now()]]) };
}

export async function onCommandLine(files, ...flags) {
  rmSync(join(folder, "out"), { recursive: true, force: true });
  const result = await timeCommand(commandLine, ["analyze", ...files, "--out", join(folder, "out"), ...flags]);
  if (result.failed) throw new Error(result.errors);
  return result;
}

/** The memory of all the browser's processes, with shared pages counted once. WebAssembly memory never shrinks. */
function browserMemory() {
  const parents = new Map(
    (existsSync("/proc") ? readdirSync("/proc") : []).map((pid) => [
      Number(pid),
      kilobytes(`/proc/${pid}/status`, "PPid"),
    ]),
  );
  const isOurs = (pid) => parents.get(pid) === process.pid || (parents.get(pid) > 1 && isOurs(parents.get(pid)));
  return [...parents.keys()]
    .filter(isOurs)
    .reduce((sum, pid) => sum + kilobytes(`/proc/${pid}/smaps_rollup`, "Pss") / 1000, 0);
}

/** Runs in the page: records the workers' stages, and adds settings to every analysis, as a project would. */
function instrument(settings) {
  globalThis.marks = [];
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (message, ...rest) {
    Object.assign(message.request?.settings ?? {}, settings);
    if (message.type === "coordinate")
      this.addEventListener("message", ({ data }) => marks.push([data.stage, performance.now() / 1000]));
    postMessage.call(this, message, ...rest);
  };
  addEventListener("change", () => (globalThis.dropped = performance.now()), { capture: true });
  const note = () => (globalThis.finished = document.body?.dataset.state === "done" && performance.now());
  new MutationObserver(note).observe(document, { subtree: true, attributeFilter: ["data-state"] });
}

/** Runs in the page: the median milliseconds from an event to the next heat map on the canvas. */
async function redrawTimes() {
  const canvas = document.querySelector("canvas");
  const sort = (value) =>
    Object.assign(document.querySelector("[name=sort]"), { value }).dispatchEvent(new Event("change"));
  const press = (key) => canvas.dispatchEvent(new KeyboardEvent("keydown", { key }));
  const median = async (act) => {
    const times = [];
    for (let turn = 0; turn < 11; turn++) {
      const [start, context] = [performance.now(), canvas.getContext("2d")];
      await new Promise((resolve) => {
        context.putImageData = (...picture) =>
          resolve(CanvasRenderingContext2D.prototype.putImageData.apply(context, picture));
        act(turn % 2);
      });
      times.push(performance.now() - start);
      await new Promise((resolve) => setTimeout(resolve, 150));
    }
    return times.sort((a, b) => a - b)[5] / 1000;
  };
  return {
    "Redraw: sort": await median((odd) => sort(odd ? "name" : "altered")),
    "Redraw: zoom": await median((odd) => press(odd ? "-" : "+")),
    "Redraw: pan": await median((odd) => press(odd ? "ArrowLeft" : "ArrowRight")),
  };
}

/** From choosing the files to the first picture, in a new browser. `everything` goes on to redraws, exports and a project. */
export async function inBrowser(files, { settings = {}, cores = availableParallelism(), everything = false } = {}) {
  const browser = await launch();
  try {
    const page = await open(browser, { cores, prepare: { content: `(${instrument})(${JSON.stringify(settings)})` } });
    const ready = await (
      await page.waitForFunction(() => document.querySelector("#demos button") && performance.now() / 1000)
    ).jsonValue();
    await page.waitForTimeout(500);
    const idleMemory = browserMemory();
    const toPicture = async (files) => {
      await page.setInputFiles("input[type=file]", files);
      await settled(page);
      return page.evaluate(() => (finished - dropped) / 1000);
    };
    const [total, extra] = [await toPicture(files), {}];
    const drawnMemory = browserMemory();
    const timed = async (name, act) => {
      const start = now();
      const outcome = await act();
      extra[name] = now() - start;
      return outcome;
    };
    if (everything && (await page.isVisible("[name=sort]"))) Object.assign(extra, await page.evaluate(redrawTimes));
    if (everything) await timed("Download results", () => saved(page, page.locator("#download")));
    const [memory, stages] = [Math.max(drawnMemory, browserMemory()), durations(await page.evaluate(() => marks))];
    if (everything) {
      const buffer = await timed("Save project", () => savedFromMenu(page, "Project"));
      await page.click("#new-case");
      await drawn(page);
      if (buffer.length < 50e6) extra["Open project"] = await toPicture({ name: "project", mimeType: "", buffer });
    }
    return { ready, total, memory, idleMemory, drawnMemory, stages: { ...stages, ...extra } };
  } finally {
    await browser.close();
  }
}
