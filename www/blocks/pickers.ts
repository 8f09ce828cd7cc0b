import { button, element, menu, refill } from "../dom";
import type { Picker } from "../generated/protocol";
import type { Viewer } from "../viewer";
import type { BlockView, Info } from "./block";

/** A row of menus, sliders and switches. */
export class PickersView implements BlockView {
  readonly element = element("div", { className: "pickers" });
  /** What the controls were built from. Values are left out, since rebuilding a slider would end its drag. */
  private shape = "";

  constructor(private readonly viewer: Viewer) {}

  update({ pickers, subject }: Info<"pickers">): void {
    const shape = JSON.stringify([subject, pickers.map((each) => ({ ...each, value: "" }))]);
    if (shape !== this.shape) refill(this.element, ...pickers.map((picker) => this.control(picker, subject)));
    this.shape = shape;
    for (const control of this.element.querySelectorAll<HTMLInputElement | HTMLSelectElement>("input, select")) {
      const value = pickers.find(({ key }) => key === control.name)?.value ?? control.value;
      if (control instanceof HTMLSelectElement) {
        if (control.value !== value) control.value = value;
      } else if (control.type === "checkbox") {
        control.checked = value === "true";
      } else if (control !== document.activeElement) {
        control.value = value;
        control.nextElementSibling?.replaceChildren(control.value);
      }
    }
  }

  private control({ key, label, value, kind }: Picker, subject: string | null): HTMLElement {
    const set = (text: string): Promise<void> =>
      subject === null ? this.viewer.pick(key, text) : this.viewer.session.assign(key, [subject], text);
    const caption = element("span", {}, label);
    if (kind.type === "switch") {
      const box = element("input", { type: "checkbox", name: key, checked: value === "true" });
      box.onchange = () => set(String(box.checked));
      return element("label", { className: "switch" }, box, caption);
    }
    if (kind.type === "slider") {
      const range = { min: String(kind.least), max: String(kind.most), step: String(kind.step) };
      const [slider, shown] = [
        element("input", { type: "range", name: key, ...range, value, ariaLabel: label }),
        element("span", {}, value),
      ];
      slider.oninput = () => {
        shown.textContent = slider.value;
        if (subject === null) void set(slider.value);
      };
      slider.onchange = () => subject !== null && set(slider.value);
      return element("label", {}, caption, element("span", { className: "row" }, slider, shown));
    }
    const select = Object.assign(menu(kind.options, value, set), { name: key, ariaLabel: label });
    const step = (text: string, name: string, by: number): HTMLElement | false => {
      const next = (): string => kind.options.at((select.selectedIndex + by) % kind.options.length)?.[0] ?? value;
      return key === "sample" && kind.options.length > 1 && button(text, () => set(next()), { name, ariaLabel: name });
    };
    const controls = element(
      "span",
      { className: "row" },
      select,
      step("‹", "Previous sample", -1),
      step("›", "Next sample", 1),
    );
    return element("label", {}, caption, controls);
  }
}
