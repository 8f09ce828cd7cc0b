// What surrounds a view: tabs, search, warnings and the view's own parameters.
import { noteList } from "./blocks/block";
import { button, part, refill } from "./dom";
import { Refusal } from "./engine";
import { fold, form, without } from "./forms";
import { LESSON, type Viewer } from "./viewer";

function renderTabs(viewer: Viewer): void {
  const { catalogue, summary } = viewer.session;
  const isLesson = viewer.screen === LESSON;
  const entries = isLesson
    ? catalogue.lessons
    : (summary?.screens.map(({ name, label }) => [name, label] as const) ?? []);
  const current = isLesson ? (viewer.selection[LESSON] ?? entries[0]?.[0]) : viewer.screen;
  const tabs = entries.map(([name, label], index) => {
    const tab = button(label, () => (isLesson ? viewer.pick(LESSON, name) : viewer.open(name)), {
      name,
      role: "tab",
      ariaSelected: String(name === current),
      tabIndex: name === current ? 0 : -1,
    });
    tab.onkeydown = ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      const next = step && tabs.at((index + step) % tabs.length);
      if (!next) return;
      next.focus();
      next.click();
    };
    return tab;
  });
  refill(part("tabs"), ...tabs);
}

export function renderToolbar(viewer: Viewer): void {
  const { session } = viewer;
  renderTabs(viewer);
  part("zoom-out").hidden = !viewer.window;
  part("assay").hidden = !session.summary?.has_both_assays || [LESSON, "paired", "slides"].includes(viewer.screen);
  part<HTMLSelectElement>("assay").value = viewer.selection.assay ?? "rna";
  const isFirstScreen = viewer.screen === session.summary?.screens[0]?.name;
  const warnings = session.summary?.notes.filter((note) => note.is_warning) ?? [];
  refill(part("warnings"), isFirstScreen && noteList(warnings));
  const all = session.summary?.screens.find(({ name }) => name === viewer.screen)?.parameters ?? [];
  const groups = without(all, viewer.flagsShown);
  refill(
    part("view-parameters"),
    groups.length > 0 && fold(viewer.screen, "Parameters of this view", ...form(session, viewer.screen, groups)),
  );
}

export function connectToolbar(viewer: Viewer): void {
  const [search, assay] = [part<HTMLInputElement>("search"), part<HTMLSelectElement>("assay")];
  part("zoom-out").onclick = () => viewer.zoom(null);
  assay.onchange = () => viewer.pick("assay", assay.value);
  search.oninput = () => search.setCustomValidity("");
  search.onkeydown = async ({ key }) => {
    if (key !== "Enter") return;
    if (!search.value.trim()) return viewer.zoom(null);
    try {
      const { link } = await viewer.session.engine.ask({
        type: "search",
        text: search.value,
        selection: viewer.selection,
      });
      await viewer.follow(link);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      search.setCustomValidity(error.message);
      search.reportValidity();
    }
  };
}
