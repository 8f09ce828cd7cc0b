import { button, coalesced, element, fill, refill, setText } from "../dom";
import { download } from "../exports";
import type { Decision, Edit, RowInfo, RowQuery } from "../generated/protocol";
import type { Viewer } from "../viewer";
import type { BlockView, Info } from "./block";

const ROWS_PER_PAGE = 100;

/** A table that the worker searches, sorts and hands over a page at a time. */
export class TableView implements BlockView {
  private readonly query: RowQuery = { search: "", sort_column: null, is_descending: false, most: ROWS_PER_PAGE };
  private readonly title = element("h2");
  private readonly search = element("input", { type: "search", placeholder: "Search" });
  private readonly undo = button("Undo edit", () => this.viewer.session.undo());
  private readonly table = element("table");
  private readonly footer = element("p", { className: "small" });
  private readonly scroller = element("div", { className: "scroller", tabIndex: 0, role: "group" }, this.table);
  readonly element = element(
    "section",
    { className: "card" },
    element(
      "div",
      { className: "card-head" },
      this.title,
      this.undo,
      this.search,
      button("TSV", () => download(this.viewer, { type: "table", block: this.block })),
    ),
    this.scroller,
    this.footer,
  );
  private block = 0;
  private columns: string[] = [];
  /** What the rows on screen were built from. Laying them out again would hold up the figures. */
  private shown = "";

  constructor(private readonly viewer: Viewer) {
    this.search.oninput = () => this.change({ search: this.search.value, most: ROWS_PER_PAGE });
  }

  update({ title, columns }: Info<"table">, index: number): Promise<void> {
    [this.block, this.columns] = [index, columns];
    setText(this.title, title);
    [this.search.ariaLabel, this.scroller.ariaLabel] = [`Search ${title}`, title];
    return this.load();
  }

  private change(change: Partial<RowQuery>): Promise<void> {
    Object.assign(this.query, change);
    return this.load();
  }

  private readonly load = coalesced(async () => {
    const reply = await this.viewer.askAboutBlock({ type: "rows", block: this.block, query: this.query });
    if (!reply) return;
    const { rows, matching } = reply.page;
    const content = JSON.stringify([reply.page, this.query, this.viewer.session.canUndo]);
    if (content === this.shown) return;
    this.shown = content;
    const isReviewable = rows.some((row) => row.edit);
    const headers = this.columns.map((name, column) => this.header(name, column, rows[0]?.cells[column]?.[1] ?? false));
    const head = element(
      "thead",
      {},
      element("tr", {}, ...headers, isReviewable && element("th", { className: "review" }, "review")),
    );
    refill(this.table, head, element("tbody", {}, ...rows.map((row, index) => this.row(row, index))));
    this.undo.hidden = !isReviewable || !this.viewer.session.canUndo;
    const more = button("Show more", () => this.change({ most: 4 * this.query.most }));
    fill(
      this.footer,
      ...(matching > rows.length ? [`${rows.length} of ${matching} rows. `, more] : [matching === 0 && "None."]),
    );
  });

  private header(name: string, column: number, isNumber: boolean): HTMLElement {
    const { sort_column, is_descending } = this.query;
    const sort = (): Promise<void> =>
      this.change({ sort_column: column, is_descending: sort_column === column && !is_descending });
    const ariaSort = sort_column !== column ? null : is_descending ? "descending" : "ascending";
    return element(
      "th",
      { ariaSort, className: isNumber ? "number" : "" },
      button(name.replaceAll("_", " "), sort, { name: `sort ${column}` }),
    );
  }

  private row({ cells, link, edit }: RowInfo, index: number): HTMLElement {
    const linked = Math.max(
      0,
      cells.findIndex(([text]) => text !== ""),
    );
    const cell = ([text, isNumber]: [string, boolean], column: number): HTMLElement => {
      const call = /^(gain|amplification)\b/.test(text) ? "gain" : /^(loss|deep deletion)\b/.test(text) ? "loss" : "";
      const content =
        link && column === linked ? element("button", { className: "link", name: `row ${index}` }, text) : text;
      return element("td", { className: isNumber ? "number" : call, title: text.length > 40 ? text : "" }, content);
    };
    const onclick = link && ((): Promise<void> => this.viewer.follow(link));
    return element("tr", { onclick, className: link ? "linked" : "" }, ...cells.map(cell), edit && this.review(edit));
  }

  private review(edit: Edit): HTMLElement {
    const [{ session }, place] = [this.viewer, `${edit.chromosome}:${edit.start}`];
    const decide = (label: string, decision: Decision): HTMLElement => {
      const isChosen = edit.decision === decision;
      const choose = (): Promise<void> => session.edit({ ...edit, decision: isChosen ? "undecided" : decision });
      return button(label, choose, { name: `${decision} ${place}`, ariaPressed: String(isChosen) });
    };
    const note = element("input", { value: edit.note, placeholder: "Note", ariaLabel: "Note", name: `note ${place}` });
    note.onchange = () => {
      [edit, this.shown] = [{ ...edit, note: note.value.trim() }, ""];
      void session.edit(edit);
    };
    const controls = element(
      "div",
      { className: "row" },
      decide("Accept", "accepted"),
      decide("Reject", "rejected"),
      note,
    );
    return element("td", { className: "review", onclick: (event) => event.stopPropagation() }, controls);
  }
}
