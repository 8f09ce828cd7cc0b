// The files, what was read from them, and the parameters.
import { button, element, menu, part, refill } from "./dom";
import { field, fold, form, without } from "./forms";
import { split_list } from "./generated/karyolens";
import type { Note } from "./generated/protocol";
import type { LoadedFile } from "./messages";
import type { Session } from "./session";

/** With more files than this, the list is folded. */
const MOST_FILES_SHOWN = 6;

function fileItem(session: Session, file: LoadedFile, index: number): HTMLElement {
  const prefix = `${file.name}=`;
  const given = split_list(session.value("kind")).findLast((item) => item.startsWith(prefix));
  const kinds = (session.parameter("kind")?.options ?? []).filter(([value]) => value !== "auto");
  const role = menu([["", "Role: detected"], ...kinds], given?.slice(prefix.length) ?? "", (kind) =>
    session.assign("kind", [file.name], kind),
  );
  Object.assign(role, { name: `role ${file.name}`, ariaLabel: `Role of ${file.name}` });
  const remove = button("×", () => session.remove(file), {
    className: "quiet",
    ariaLabel: `Remove ${file.name}`,
    title: "Remove",
  });
  const summary = element("p", { className: "small" }, session.summary?.files[index]);
  return element("li", {}, element("strong", {}, file.name), remove, summary, role);
}

function noteItem(session: Session, note: Note, withControl: boolean): HTMLElement {
  const parameter = withControl && note.flag ? session.parameter(note.flag) : undefined;
  const text = element("p", {}, element("strong", {}, `${note.topic}. `), note.text);
  return element(
    "div",
    { className: note.is_warning ? "note warning" : "note" },
    text,
    parameter &&
      fold(
        `note ${parameter.flag}`,
        parameter.flag in session.job.settings ? "Changed by you" : "Change",
        field(session, parameter),
      ),
  );
}

export function renderSidebar(session: Session): void {
  const { summary, job } = session;
  const items = job.files.map((file, index) => fileItem(session, file, index));
  const folded = (): HTMLElement =>
    element("li", {}, fold("files", `${items.length} files`, element("ul", {}, ...items)));
  refill(part("files"), ...(items.length > MOST_FILES_SHOWN ? [folded()] : items));

  const notes = summary?.notes ?? [];
  const isFirstWithFlag = (note: Note): boolean => notes.find((other) => other.flag === note.flag) === note;
  refill(part("notes"), ...notes.map((note) => noteItem(session, note, isFirstWithFlag(note))));
  part("read").hidden = notes.length === 0;
  part("open-groups").hidden = !summary;

  // Each parameter has one place: beside the decision that it overrides, in the view that it bears on, or here.
  const inViews = summary?.screens.flatMap((screen) => screen.parameters.flatMap((group) => group.parameters)) ?? [];
  const elsewhere = ["kind", ...notes.map((note) => note.flag), ...inViews.map((parameter) => parameter.flag)];
  const groups = without((summary ?? session.catalogue).parameters, elsewhere);
  const byGroup = (): Node[] =>
    groups.map((group) => fold(group.title, group.title, ...form(session, group.title, [group])));
  refill(part("parameters"), ...(summary ? form(session, "main", groups) : byGroup()));
}
