// npm run bench [PART...]: times Karyolens beside its peers, in one run. A peer that is not installed is left out.
import { readdirSync, statSync } from "node:fs";
import { cpus } from "node:os";
import { join } from "node:path";
import { commandLine, dataFolder, page, root } from "../scripts/shell.js";
import * as inputs from "./inputs.js";
import { inBrowser, now, onCommandLine, timeCommand } from "./measure.js";

const shown = (number) => (number === undefined || Number.isNaN(number) ? "" : String(Number(number.toPrecision(3))));

function table(title, header, rows) {
  const line = (cells) => `| ${cells.map((cell) => (typeof cell === "string" ? cell : shown(cell))).join(" | ")} |`;
  console.log([`\n### ${title}\n`, line(header), line(header.map(() => "---")), ...rows.map(line)].join("\n"));
}

async function medianOfThree(measure) {
  return [await measure(), await measure(), await measure()].sort((left, right) => left.total - right.total)[1];
}

/** Runs a peer's script, which prints the seconds of its own work: without start-up, and without reading unless it says. */
async function peer(script, ...args) {
  const result = await timeCommand(script.endsWith(".R") ? "Rscript" : (process.env.PYTHON ?? "python3"), [
    join(root, "benches", "peers", script),
    ...args,
  ]);
  return result.failed ? Number.NaN : Number(result.output.trim().split("\n").at(-1));
}

async function mainJob() {
  const cohort = join(dataFolder, "expression", "tcga_gbm");
  const files = ["expression.tsv.gz", "samples.tsv"].map((name) => join(cohort, name));
  const route = await timeCommand("Rscript", [
    join(dataFolder, "..", "tools", "dnacopy_route.R"),
    cohort,
    join(inputs.folder, "route"),
  ]);
  const start = now();
  const [work, whole] = [await peer("infercnv.py", cohort), now() - start];
  const peers = [route.failed ? Number.NaN : route.total, work];
  const rows = [
    ["DNAcopy route", peers[0], route.memory],
    ["infercnvpy, without its imports", work],
    ["infercnvpy, the whole process", work && whole],
  ];
  const add = (name, { total, memory }) => rows.push([name, total, memory, ...peers.map((seconds) => seconds / total)]);
  for (const method of ["dosage", "tv"]) {
    add(`${method}, Chromium`, await medianOfThree(() => inBrowser(files, { settings: { method } })));
    add(
      `${method}, command line`,
      await medianOfThree(() => onCommandLine(files, "--method", method, "--steps", "segments")),
    );
  }
  const oneWorker = await medianOfThree(() => inBrowser(files, { cores: 1 }));
  add("dosage, Chromium, one worker", oneWorker);
  table("File to calls on tcga_gbm", ["", "s", "MB", "x DNAcopy", "x infercnvpy"], rows);
  console.log(`\nThe page is ${shown(statSync(page).size / 1e6)} MB, and ready in ${shown(oneWorker.ready)} s.`);
}

/** Every stage at each size, in both front ends. */
async function scaling(title, sizes, files, settings = {}) {
  const runs = [];
  for (const size of sizes) {
    const flags = Object.entries(settings).flatMap(([flag, value]) => [`--${flag}`, value]);
    runs.push(await onCommandLine(files(size), ...flags), await inBrowser(files(size), { settings, everything: true }));
  }
  const stages = [...new Set(runs.flatMap((run) => Object.keys(run.stages)))];
  const rows = stages.map((stage) => [stage, ...runs.map((run) => run.stages[stage])]);
  rows.push(
    ["File to picture", ...runs.map((run) => run.ready && run.total)],
    ["Memory, MB", ...runs.map((run) => run.memory)],
  );
  rows.push(["of that, at the first picture", ...runs.map((run) => run.drawnMemory)]);
  rows.push(["of that, before any file", ...runs.map((run) => run.idleMemory)]);
  table(`${title}, in seconds`, ["stage", ...sizes.flatMap((size) => [`${size}: command line`, "page"])], rows);
}

async function singleSteps() {
  const [probes, slide, rows] = [inputs.probes(500_000), inputs.slide(dataFolder), []];
  const compare = async (name, files, settings, stage, other, seconds) => {
    const ours = (
      await medianOfThree(() => inBrowser(files, { settings, cores: 1, everything: stage !== "Segmenting" }))
    ).stages[stage];
    rows.push([name, ours, other, seconds, seconds / ours]);
  };
  const dnacopy = await peer("steps.R", "dnacopy", probes);
  for (const method of ["pls", "cbs"])
    await compare(`${method}, 500,000 probes`, [probes], { method }, "Segmenting", "DNAcopy", dnacopy);
  await compare(
    "seg+2dLoess, one slide",
    [slide],
    {},
    "Normalising slides",
    "one loess in R",
    await peer("steps.R", "loess", slide),
  );
  await compare(
    "pls, 500,000 probes",
    [probes],
    {},
    "Segmenting",
    "CNVkit, haar",
    await peer("cnvkit_haar.py", probes),
  );
  const cohort = [inputs.expression(dataFolder, 100), inputs.sheet(100)];
  await compare("reading 100 samples", cohort, {}, "Reading", "read.delim", await peer("steps.R", "read", cohort[0]));
  await compare(
    "patterns of 100 samples",
    cohort,
    {},
    "Extracting patterns",
    "svd in R",
    await peer("steps.R", "svd", cohort[0]),
  );
  table("Single steps in Chromium on one core", ["step", "s", "peer", "s", "x"], rows);
}

async function recurrence() {
  const folder = join(dataFolder, "dna", "gistic", "input");
  const files = readdirSync(folder).map((name) => join(folder, name));
  const { stages } = await inBrowser(files, { settings: { genome: "other" }, everything: true });
  table("GISTIC 2's example in Chromium", ["stage", "s"], Object.entries(stages));
}

async function largest() {
  const { total, memory } = await onCommandLine([inputs.expression(dataFolder, 10_000), inputs.sheet(10_000)]);
  console.log(
    `\n10,000 samples x 20,000 genes on the command line, every step: ${shown(total)} s, ${shown(memory)} MB.`,
  );
}

async function workers() {
  const rows = [];
  for (const samples of [100, 1000]) {
    const files = [inputs.expression(dataFolder, samples)];
    const [one, two] = [await inBrowser(files, { cores: 1 }), await inBrowser(files, { cores: 2 })];
    rows.push([String(samples), one.total, two.total, one.total / two.total]);
  }
  // Two cores that share one physical core give less than twice the work, whatever the program.
  const probe = (out) =>
    timeCommand(commandLine, [
      "analyze",
      inputs.expression(dataFolder, 100),
      "--threads",
      "1",
      "--steps",
      "segments",
      "--out",
      join(inputs.folder, out),
    ]);
  const [alone, [together]] = [await probe("a"), await Promise.all([probe("a"), probe("b")])];
  rows.push([
    "the ceiling: two separate processes",
    2 * alone.total,
    together.total,
    (2 * alone.total) / together.total,
  ]);
  table("File to picture by number of workers", ["samples", "one, s", "two, s", "x"], rows);
}

const parts = {
  main: mainJob,
  expression: () =>
    scaling("Samples of expression", [10, 100, 1000], (size) => [
      inputs.expression(dataFolder, size),
      inputs.sheet(size),
    ]),
  probes: () => scaling("Probes in one sample", [20_000, 200_000, 2_000_000], (size) => [inputs.probes(size)]),
  segments: () =>
    scaling("Segmented samples", [100, 1000, 10_000], (size) => [inputs.segments(size), inputs.sheet(size)], {
      genome: "hg19",
    }),
  steps: singleSteps,
  recurrence,
  workers,
  largest,
};
const chosen = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(parts);
console.log(`${cpus().length} cores of ${cpus()[0]?.model}`);
for (const name of chosen)
  await (parts[name] ?? (() => console.error(`No part "${name}": choose from ${Object.keys(parts).join(", ")}.`)))();
