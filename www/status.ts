// The page's state, its one message, and the progress bar.
import { button, element, fill, part, setText } from "./dom";

type State = "idle" | "working" | "done" | "question" | "error";

/** Quick steps finish before the bar would show, so it does not flicker. */
const PROGRESS_DELAY_MS = 200;
let progressTimer: number | undefined;

export function setState(state: State): void {
  document.body.dataset.state = state;
}

export function showMessage(text: string, state: State, actions: [string, () => void][] = []): void {
  const buttons = actions.map(([label, act]) => button(label, act));
  fill(part("message"), element("div", { className: `message ${state}` }, element("p", {}, text), ...buttons));
  part("message").scrollIntoView({ block: "nearest" });
  setState(state);
}

export function clearMessage(): void {
  fill(part("message"));
}

export function showProgress(stage: string, done: number): void {
  const bar = part("progress").querySelector("progress");
  setText(part("stage"), `${stage}…`);
  // A bar without a value is animated, which takes a good part of a core where the browser has no graphics card.
  bar?.setAttribute("value", String(done));
  progressTimer ??= window.setTimeout(() => part("progress").removeAttribute("hidden"), PROGRESS_DELAY_MS);
}

export function hideProgress(): void {
  clearTimeout(progressTimer);
  progressTimer = undefined;
  part("progress").hidden = true;
}
