// The selection and zoom that all views share, and the blocks of the current one.
import { type BlockView, createBlock } from "./blocks/block";
import { coalesced, part } from "./dom";
import type { BlockInfo, Link, Reply, Request, Selection } from "./generated/protocol";
import type { Session } from "./session";

export type Window = [number, number] | null;

/** The screen that shows lessons. Every key that a lesson reads starts with this. */
export const LESSON = "lesson";

export class Viewer {
  screen = "";
  selection: Selection = {};
  window: Window = null;
  /** The parameters whose controls are among the view's blocks. */
  flagsShown: string[] = [];
  /** Counts the views that the worker was asked for. */
  private generation = 0;
  private generationShown = 0;
  /** Redraws what surrounds the view. */
  onChange: () => void = () => {};
  private shown: { key: string; view: BlockView }[] = [];

  constructor(readonly session: Session) {}

  /** Builds the view anew, and resolves once it is drawn. */
  readonly refresh = coalesced(async () => {
    this.generation++;
    const { screen, selection } = this;
    part("view").ariaBusy = "true";
    const { blocks } = screen ? await this.session.engine.ask({ type: "view", screen, selection }) : { blocks: [] };
    this.generationShown = this.generation;
    this.flagsShown = blocks.flatMap((block) => (block.type === "parameters" ? block.flags : []));
    await this.show(screen, blocks);
    // The surroundings come last, since painting them would hold up the figures.
    this.onChange();
    part("view").ariaBusy = String(screen !== this.screen || selection !== this.selection);
  });

  /** Asks about a block of the view on screen. There is no answer if the worker has moved on to another view. */
  async askAboutBlock<Type extends "figure" | "hint" | "rows">(
    request: Request & { type: Type },
  ): Promise<Extract<Reply, { type: Type }> | undefined> {
    const { generation } = this;
    if (generation !== this.generationShown) return undefined;
    const reply = await this.session.engine.ask<Type>(request);
    return generation === this.generation ? reply : undefined;
  }

  /** Keeps each block that is still there, so that focus, a slider's drag and a table's order survive. */
  private async show(screen: string, blocks: BlockInfo[]): Promise<void> {
    const old = this.shown;
    this.shown = blocks.map((block) => {
      const name = block.type === "plot" ? block.name : block.type === "table" ? block.columns.join() : "";
      const key = `${screen} ${block.type} ${name}`;
      const index = old.findIndex((each) => each.key === key);
      return (index >= 0 && old.splice(index, 1)[0]) || { key, view: createBlock(this, block) };
    });
    const container = part("view");
    for (const { view } of old) view.element.remove();
    this.shown.forEach(({ view }, index) => {
      if (container.children[index] !== view.element)
        container.insertBefore(view.element, container.children[index] ?? null);
    });
    await Promise.all(blocks.map((block, index) => this.shown[index]?.view.update(block, index)));
  }

  open(screen: string): Promise<void> {
    if ((screen === LESSON) !== (this.screen === LESSON)) this.window = null;
    this.screen = screen;
    this.onChange();
    return this.refresh();
  }

  pick(key: string, value: string): Promise<void> {
    this.selection = { ...this.selection, [key]: value };
    if (key !== LESSON) return this.refresh();
    this.window = null;
    return this.open(LESSON);
  }

  async zoom(window: Window): Promise<void> {
    this.window = window;
    part("zoom-out").hidden = !window;
    await this.redraw();
  }

  /** Redraws the figures, after a change of zoom, size or theme. */
  async redraw(): Promise<void> {
    await Promise.all(this.shown.map(({ view }) => view.redraw?.()));
  }

  async follow({ view, window, picks }: Link): Promise<void> {
    if (!view && picks.length === 0) {
      await this.zoom(window);
    } else {
      this.window = window ?? this.window;
      this.selection = { ...this.selection, ...Object.fromEntries(picks) };
      await this.open(view && this.session.summary?.screens.some(({ name }) => name === view) ? view : this.screen);
    }
    if (view) document.querySelector("main")?.scrollTo(0, 0);
    else if (window) part("view").querySelector(".zoomable")?.scrollIntoView({ block: "nearest" });
  }
}
