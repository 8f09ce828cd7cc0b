// One matrix of counts, as each kind of file that holds expression.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { gzipSync, strToU8, zipSync } from "fflate";
import { cached } from "./inputs.js";

const joined = (rows, delimiter = "\t") => rows.map((row) => `${row.join(delimiter)}\n`).join("");
const quoted = (cell) => `"${cell}"`;
const logged = (row) => row.slice(1).map((count) => Math.log2(Number(count) + 1).toFixed(4));
const zipped = (files) => zipSync(Object.fromEntries(files.map(([name, text]) => [name, strToU8(text)])), { level: 1 });

function workbook(rows) {
  const office = "http://schemas.openxmlformats.org/officeDocument/2006/relationships";
  const relation = (kind, target) =>
    `<Relationships><Relationship Id="rId1" Type="${office}/${kind}" Target="${target}"/></Relationships>`;
  const cell = (text) =>
    /^\d+$/.test(text) ? `<c><v>${text}</v></c>` : `<c t="inlineStr"><is><t>${text}</t></is></c>`;
  const cells = rows.map((row) => `<row>${row.map(cell).join("")}</row>`).join("");
  const sheets = '<sheets><sheet name="Counts" sheetId="1" r:id="rId1"/></sheets>';
  return zipped([
    ["_rels/.rels", relation("officeDocument", "xl/workbook.xml")],
    ["xl/workbook.xml", `<workbook xmlns:r="${office}">${sheets}</workbook>`],
    ["xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")],
    ["xl/worksheets/sheet1.xml", `<worksheet><sheetData>${cells}</sheetData></worksheet>`],
  ]);
}

/** For each format, the ending of its file's name and its content, from the header and the other rows. */
export const FORMATS = {
  "tab-separated counts": ["txt", (header, rows) => joined([header, ...rows])],
  gzipped: ["tsv.gz", (header, rows) => gzipSync(strToU8(joined([header, ...rows])))],
  "semicolons and decimal commas": [
    "csv",
    (header, rows) => joined([header, ...rows.map((row) => [row[0], ...logged(row)])], ";").replaceAll(".", ","),
  ],
  GCT: [
    "gct",
    (header, rows) => {
      const described = [header, ...rows].map(([id, ...rest], at) => [
        ...(at ? [id, "na"] : ["Name", "Description"]),
        ...rest,
      ]);
      return `#1.2\n${rows.length}\t${header.length - 1}\n${joined(described)}`;
    },
  ],
  "GEO series matrix": [
    "series_matrix.txt",
    ([, ...samples], rows) =>
      joined([
        ["!Series_title", quoted("Simulated")],
        ["!Sample_geo_accession", ...samples.map(quoted)],
        ["!series_matrix_table_begin"],
        ["ID_REF", ...samples].map(quoted),
        ...rows.map((row) => [quoted(row[0]), ...logged(row)]),
        ["!series_matrix_table_end"],
      ]),
  ],
  "zip of HTSeq files": [
    "zip",
    ([, ...samples], rows) =>
      zipped(samples.map((name, at) => [`${name}.htseq.counts`, joined(rows.map((row) => [row[0], row[at + 1]]))])),
  ],
  "Excel workbook": ["xlsx", (header, rows) => workbook([header, ...rows])],
};

export function inFormat(path, format) {
  const [ending, content] = FORMATS[format];
  return cached(`${basename(path, ".tsv")}.${ending}`, (write) => {
    const lines = readFileSync(path, "utf8").trim().split("\n");
    const [header, ...rows] = lines.map((line) => line.split("\t"));
    write(content(header, rows));
  });
}
