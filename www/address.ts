// A lesson's settings in the address's fragment. Nothing about the user's own data ever goes there.
import type { Selection } from "./generated/protocol";
import { LESSON } from "./viewer";

function lessonEntries(entries: Iterable<[string, string]>): [string, string][] {
  return [...entries].filter(([key]) => key.startsWith(LESSON));
}

export function lessonInAddress(): Selection | undefined {
  const entries = lessonEntries(new URLSearchParams(location.hash.slice(1)));
  return entries.length > 0 ? Object.fromEntries(entries) : undefined;
}

/** With no selection, clears the fragment. */
export function showInAddress(selection: Selection): void {
  const fragment = new URLSearchParams(lessonEntries(Object.entries(selection))).toString();
  if (fragment !== location.hash.slice(1)) history.replaceState(null, "", `#${fragment}`);
}
