import { lessonInAddress, showInAddress } from "./address";
import { button, element, fill, part } from "./dom";
import { acceptFiles } from "./dropping";
import { BLOCKED, Engine, Interrupted } from "./engine";
import { renderExports } from "./exports";
import initialise, { catalogue } from "./generated/karyolens";
import type { Selection } from "./generated/protocol";
import { openGroups } from "./groups";
import { unpack } from "./packing";
import { Session } from "./session";
import { renderSidebar } from "./sidebar";
import { hideProgress, showMessage, showProgress } from "./status";
import { connectTheme } from "./theme";
import { connectToolbar, renderToolbar } from "./toolbar";
import { LESSON, Viewer } from "./viewer";

async function compileModule(): Promise<WebAssembly.Module> {
  const packed = unpack(part("module").textContent ?? "", Number(part("module").dataset.bytes));
  part("module").remove();
  const unpacked = new Blob([packed]).stream().pipeThrough(new DecompressionStream("gzip"));
  return WebAssembly.compile(await new Response(unpacked).arrayBuffer());
}

/** Shows the results of the current job, in the view that was open if it still applies. */
function showResults(viewer: Viewer): Promise<void> {
  const { summary, job } = viewer.session;
  if (job.files.length === 0) {
    [viewer.selection, viewer.window] = [{}, null];
    part<HTMLInputElement>("search").value = "";
    for (const id of ["groups", "tooltip"]) fill(part(id));
  }
  part("headline").textContent = summary?.headline ?? "";
  renderSidebar(viewer.session);
  renderExports(viewer);
  const names = summary?.screens.map(({ name }) => name) ?? [];
  return viewer.open(names.includes(viewer.screen) ? viewer.screen : (names[0] ?? ""));
}

function connect(session: Session): void {
  const viewer = new Viewer(session);
  session.onChange = () => showResults(viewer);
  viewer.onChange = () => {
    const isLesson = viewer.screen === LESSON;
    document.body.dataset.screen = isLesson ? "lessons" : session.job.files.length > 0 ? "work" : "welcome";
    part("results").hidden = !viewer.screen;
    showInAddress(isLesson ? viewer.selection : {});
    renderToolbar(viewer);
  };
  const openLesson = (selection: Selection = {}): void => {
    viewer.selection = { [LESSON]: session.catalogue.lessons[0]?.[0] ?? "", ...viewer.selection, ...selection };
    void viewer.open(LESSON);
  };
  const followAddress = (): void => {
    const selection = lessonInAddress();
    if (selection) openLesson(selection);
  };
  connectToolbar(viewer);
  connectTheme(() => viewer.redraw());
  part("open-lessons").onclick = () => openLesson();
  part("back").onclick = () => showResults(viewer);
  part("new-case").onclick = () => session.clear();
  part("open-groups").onclick = () => openGroups(session);
  part("cancel").onclick = () => {
    session.engine.restart();
    session.interrupted("Cancelled.", "idle");
  };
  self.onhashchange = followAddress;
  self.onbeforeunload = (event) => void (session.hasUnsavedEdits && event.preventDefault());
  document.onkeydown = (event) => {
    const isTyping = event.target instanceof HTMLInputElement;
    if (event.key === "z" && (event.ctrlKey || event.metaKey) && !isTyping) void session.undo();
  };
  part("version").textContent = `Version ${session.catalogue.version}.`;
  followAddress();
}

async function start(): Promise<Session> {
  const module = await compileModule();
  const engine = new Engine(module, {
    progress: showProgress,
    rest: hideProgress,
    crash: (explanation) => session.interrupted(explanation, "error"),
  });
  const session = new Session(engine, await initialise({ module_or_path: module }).then(catalogue));
  connect(session);
  const demos = session.catalogue.demos.map(([name, label], index) => {
    const card = button("", () => session.openDemo(name));
    fill(
      card,
      element("strong", {}, index === 0 ? "Try the demo" : `Example: a ${name}`),
      element("span", { className: "small" }, label),
    );
    return card;
  });
  fill(part("demos"), ...demos);
  return session;
}

self.onunhandledrejection = (event) => {
  event.preventDefault();
  if (!(event.reason instanceof Interrupted))
    showMessage(event.reason instanceof Error ? event.reason.message : String(event.reason), "error");
};
part("open-privacy").onclick = () => part<HTMLDialogElement>("privacy").showModal();
part("close-privacy").onclick = () => part<HTMLDialogElement>("privacy").close();

const started = start().catch((error: unknown) => {
  throw new Error(`${BLOCKED} (${error})`);
});
// Files that arrive while the module compiles wait for it.
acceptFiles(async (files) => (await started).add(files));
