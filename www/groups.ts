// The dialog in which samples are put into groups by clicking.
import { button, element, fill, part } from "./dom";
import type { Session } from "./session";

export function openGroups(session: Session): void {
  const dialog = part<HTMLDialogElement>("groups");
  const { samples = [], groups = [] } = session.summary ?? {};
  const list = element("select", { multiple: true, size: 14, ariaLabel: "Samples" });
  for (const [name, group] of samples) list.add(new Option(group ? `${name}  (${group})` : name, name));
  const assign = (group: string): void => {
    list.focus();
    if (list.selectedOptions.length === 0) return;
    dialog.close();
    void session.assign(
      "assign",
      Array.from(list.selectedOptions, (option) => option.value),
      group,
    );
  };
  const other = element("input", { placeholder: "Another group", ariaLabel: "Another group" });
  other.onchange = () => assign(other.value.trim());
  const known = [...new Set(["normal", "tumour", ...groups])].map((group) => button(group, () => assign(group)));
  fill(
    dialog,
    element("h2", {}, "Assign groups"),
    element(
      "p",
      {},
      "Click samples, with Shift or Ctrl for several, and then their group. Normals serve as the reference.",
    ),
    list,
    element("div", { className: "row" }, ...known, other),
    element(
      "div",
      { className: "row" },
      button("Undo for these samples", () => assign("")),
      button("Close", () => dialog.close()),
    ),
  );
  dialog.showModal();
}
