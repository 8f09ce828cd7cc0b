import { part } from "./dom";
import type { Theme } from "./generated/protocol";

const systemIsDark = matchMedia("(prefers-color-scheme: dark)");
let chosen: Theme | undefined;

export function theme(): Theme {
  return chosen ?? (systemIsDark.matches ? "dark" : "light");
}

export function connectTheme(redraw: () => void): void {
  systemIsDark.onchange = redraw;
  part("theme").onclick = () => {
    chosen = theme() === "dark" ? "light" : "dark";
    document.documentElement.style.colorScheme = chosen;
    redraw();
  };
}
