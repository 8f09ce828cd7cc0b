// Checks results against real data and reference outputs, and prints the figures.
import { existsSync } from "node:fs";
import { resolve } from "node:path";
import { dataFolder, run } from "./shell.js";

const [folder = dataFolder, ...filters] = process.argv.slice(2);
if (!existsSync(resolve(folder, "expression"))) {
  console.error("Usage: npm run validate DATA_FOLDER [TEST_NAME]\ndocs/accuracy.md says what the folder holds.");
  process.exit(2);
}
process.env.KARYOLENS_DATA = resolve(folder);
run(
  "cargo",
  "test",
  "--locked",
  "--release",
  "--test",
  "validation",
  "--",
  "--nocapture",
  "--test-threads=1",
  ...filters,
);
