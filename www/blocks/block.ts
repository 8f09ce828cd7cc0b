// One element for each kind of block that a view can hold.
import { button, element, fill, refill } from "../dom";
import { download } from "../exports";
import { field } from "../forms";
import type { BlockInfo, Note } from "../generated/protocol";
import type { Viewer } from "../viewer";
import { FigureView } from "./figure";
import { PickersView } from "./pickers";
import { TableView } from "./table";

export type Info<Type extends BlockInfo["type"]> = Extract<BlockInfo, { type: Type }>;

export interface BlockView {
  readonly element: HTMLElement;
  /** Shows new content of the type that the view was created for. `index` is the block's place in the worker's view. */
  update(info: BlockInfo, index: number): void | Promise<void>;
  redraw?(): Promise<void>;
}

export function noteList(notes: Note[]): HTMLElement {
  const item = ({ topic, text, is_warning }: Note): HTMLElement =>
    element("p", { className: is_warning ? "note warning" : "note" }, element("strong", {}, `${topic}. `), text);
  return element("div", { className: "notes" }, ...notes.map(item));
}

function content(viewer: Viewer, info: BlockInfo, block: number): (Node | undefined)[] {
  switch (info.type) {
    case "heading":
      return [element("h2", {}, info.text)];
    case "text":
      return [element("p", { className: "prose" }, info.text)];
    case "notes":
      return info.notes.length > 0 ? [noteList(info.notes)] : [];
    case "download":
      return [button(`Download: ${info.title}`, () => download(viewer, { type: "table", block }))];
    case "parameters": {
      const fields = element("div", { className: "fields" });
      fill(
        fields,
        ...info.flags.map((flag) => viewer.session.parameter(flag)).map((each) => each && field(viewer.session, each)),
      );
      return [fields];
    }
    default:
      return [];
  }
}

export function createBlock(viewer: Viewer, { type }: BlockInfo): BlockView {
  if (type === "plot") return new FigureView(viewer);
  if (type === "table") return new TableView(viewer);
  if (type === "pickers") return new PickersView(viewer);
  const container = element("div", { className: type });
  return { element: container, update: (info, index) => refill(container, ...content(viewer, info, index)) };
}
