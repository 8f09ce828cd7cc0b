// Form controls, made from the parameters' declarations.
import { button, element, menu } from "./dom";
import { join_list, split_list } from "./generated/karyolens";
import type { Group, Parameter } from "./generated/protocol";
import type { Session } from "./session";

/** The folds that the user has opened, which stay open when the forms are rebuilt. */
const openFolds = new Set<string>();
let nextHelpId = 0;

export function fold(key: string, title: string, ...content: (Node | false)[]): HTMLDetailsElement {
  const details = element("details", { open: openFolds.has(key) }, element("summary", {}, title), ...content);
  details.ontoggle = () => (details.open ? openFolds.add(key) : openFolds.delete(key));
  return details;
}

function options(session: Session, parameter: Parameter): [string, string][] {
  const { summary } = session;
  const lists = { ...summary, samples: summary?.samples.map(([name]) => name) };
  const names = (parameter.names && lists[parameter.names]) || [];
  const fixed = parameter.options.map(([value]) => value);
  return [
    ...parameter.options,
    ...names.filter((name) => !fixed.includes(name)).map((name): [string, string] => [name, name]),
  ];
}

function checklist(session: Session, parameter: Parameter, offered: [string, string][]): HTMLElement {
  const chosen = split_list(session.value(parameter.flag));
  const boxes = offered.map(([value, label]) => {
    const others = chosen.filter((each) => each !== value);
    const box = element("input", {
      type: "checkbox",
      name: `${parameter.flag} ${value}`,
      checked: chosen.includes(value),
    });
    box.onchange = () => session.set(parameter.flag, join_list(box.checked ? [...others, value] : others));
    return element("label", {}, box, label);
  });
  const list = element("div", { className: "checklist", role: "group", ariaLabel: parameter.label }, ...boxes);
  return fold(`list ${parameter.flag}`, chosen.join(", ") || "Not set", list);
}

function input(session: Session, parameter: Parameter): HTMLInputElement | HTMLSelectElement {
  const { flag, control, range } = parameter;
  const [value, offered] = [session.value(flag), options(session, parameter)];
  const set = (text: string): Promise<void> => session.set(flag, text);
  const hasAllOptions = parameter.names
    ? control === "text" && session.summary
    : control !== "text" && offered.length > 0;
  if (hasAllOptions) {
    for (const extra of [value, parameter.default]) {
      if (!offered.some(([each]) => each === extra))
        offered.unshift([extra, { auto: "Automatic", "": "Not set" }[extra] ?? extra]);
    }
    return menu(offered, value, set);
  }
  const box = element("input", {
    placeholder: control === "assignments" ? "NAME=VALUE, or VALUE" : parameter.default,
    value: value === "auto" ? "" : value,
  });
  if (control === "switch") Object.assign(box, { type: "checkbox", checked: value === "true" });
  if (control === "number")
    Object.assign(box, { type: "number", step: "any" }, range && { min: range[0], max: range[1] });
  box.onchange = () => box.reportValidity() && set(control === "switch" ? String(box.checked) : box.value.trim());
  return box;
}

/** One parameter with its label, unit, range and help. */
export function field(session: Session, parameter: Parameter): HTMLElement {
  const { flag, label, unit, range } = parameter;
  const limits = range ? ` From ${range[0]} to ${range[1]}.` : "";
  const help = element(
    "p",
    { id: `help-${nextHelpId++}`, className: "help", hidden: true },
    `${parameter.help}${limits} (--${flag})`,
  );
  const toggle = button("?", () => help.toggleAttribute("hidden"), {
    className: "why",
    ariaLabel: `Explain ${label}`,
    title: parameter.help,
  });
  const className = `field ${parameter.control}${flag in session.job.settings ? " changed" : ""}`;
  const offered = options(session, parameter);
  if (parameter.control === "list" && offered.length > 0) {
    return element(
      "div",
      { className },
      element("span", {}, label),
      toggle,
      checklist(session, parameter, offered),
      help,
    );
  }
  const control = Object.assign(input(session, parameter), { name: flag, id: `${help.id}-control` });
  control.setAttribute("aria-describedby", help.id);
  const caption = element(
    "label",
    { htmlFor: control.id },
    label,
    unit && element("span", { className: "unit" }, ` ${unit}`),
  );
  return element("div", { className }, caption, toggle, control, help);
}

/** The usual parameters of some groups, with the rarely needed ones folded away. */
export function form(session: Session, key: string, groups: Group[]): Node[] {
  const fields = (parameters: Parameter[]): HTMLElement =>
    element("div", { className: "fields" }, ...parameters.map((parameter) => field(session, parameter)));
  const usual = groups.flatMap((group) => group.parameters).filter((parameter) => !parameter.is_advanced);
  const rare = groups.flatMap(({ title, parameters }) => {
    const advanced = parameters.filter((parameter) => parameter.is_advanced);
    return advanced.length > 0 ? [element("h3", {}, title), fields(advanced)] : [];
  });
  return [fields(usual), ...(rare.length > 0 ? [fold(`${key} rare`, "Rarely needed", ...rare)] : [])];
}

/** The groups without the parameters that have a place elsewhere. */
export function without(groups: Group[], flags: (string | null)[]): Group[] {
  const trimmed = groups.map((group) => ({
    ...group,
    parameters: group.parameters.filter(({ flag }) => !flags.includes(flag)),
  }));
  return trimmed.filter((group) => group.parameters.length > 0);
}
