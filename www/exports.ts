// "Download results", and the menu of other things to save.
import { button, element, fill, part, save } from "./dom";
import type { Export } from "./generated/protocol";
import type { Viewer } from "./viewer";

export async function download(viewer: Viewer, what: Export): Promise<void> {
  const { file } = await viewer.session.engine.ask({ type: "export", what, selection: viewer.selection });
  save(file.name, file.bytes);
  if (what.type === "project") viewer.session.markSaved();
}

export function renderExports(viewer: Viewer): void {
  const { summary } = viewer.session;
  const item = (what: Export, title: string, detail: string): HTMLElement => {
    const choice = button("", () => {
      part("exports").hidePopover();
      return download(viewer, what);
    });
    fill(choice, element("strong", {}, title), element("span", { className: "small" }, detail));
    return choice;
  };
  fill(
    part("exports"),
    item({ type: "project" }, "Project", "Inputs, parameters and edits in one file, to open again"),
    item({ type: "case-report" }, "Report of this case", "The selected sample alone, printable"),
    (summary?.samples.length ?? 0) > 1 && item({ type: "report" }, "Report of the cohort", "Every view, printable"),
    item(
      { type: "deidentified" },
      "De-identified results",
      "Coded samples; no file names, sheet text, notes or inputs",
    ),
    item({ type: "code-key" }, "Key to the codes", "For you to keep, never to share"),
    summary?.has_reference &&
      item({ type: "reference" }, "Reference", "Judge later patients against what these samples taught"),
  );
  for (const id of ["download", "open-exports"]) part<HTMLButtonElement>(id).disabled = !summary;
  part("download").onclick = () => download(viewer, { type: "results" });
}
