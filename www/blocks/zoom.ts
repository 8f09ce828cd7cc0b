// Zooming and panning along the genome, by wheel, drag and keyboard.
import { element } from "../dom";
import type { PanelLayout } from "../generated/protocol";
import type { Viewer } from "../viewer";

const NARROWEST_WINDOW = 2000;
const CLICK_SLACK_PIXELS = 4;
/** A wheel that was scrolling the page a moment ago goes on scrolling it. */
const SCROLL_MEMORY_MS = 400;

let lastScroll = -SCROLL_MEMORY_MS;
addEventListener(
  "scroll",
  ({ timeStamp }) => {
    lastScroll = timeStamp;
  },
  { capture: true },
);

interface Target {
  /** The genome panel under the pointer or, with no event, the figure's first. */
  genomePanel(event?: MouseEvent): PanelLayout | undefined;
  click(event: MouseEvent): void;
}

export function valueAt({ frame, x }: PanelLayout, pixel: number): number {
  return x[0] + ((pixel + 0.5 - frame.left) / frame.width) * (x[1] - x[0]);
}

export function connectZoom(viewer: Viewer, canvas: HTMLCanvasElement, target: Target): void {
  const current = (panel: PanelLayout): [number, number] => viewer.window ?? [0, panel.genome_length ?? 1];
  const show = (panel: PanelLayout, start: number, width: number): Promise<void> => {
    const length = panel.genome_length ?? 1;
    const from = Math.max(0, Math.min(start, length - width));
    return viewer.zoom(width >= length ? null : [from, from + width]);
  };
  /** Scales the window about the point that lies `share` of the way across it. */
  const scale = (panel: PanelLayout, factor: number, share: number): Promise<void> => {
    const [start, end] = current(panel);
    const width = Math.max((end - start) * factor, NARROWEST_WINDOW);
    return show(panel, start + share * (end - start - width), width);
  };
  const pan = (panel: PanelLayout, [start, end]: [number, number], share: number): Promise<void> =>
    show(panel, start + share * (end - start), end - start);

  canvas.onwheel = (event) => {
    const [panel, { deltaX, deltaY }] = [target.genomePanel(event), event];
    if (!panel || event.timeStamp - lastScroll < SCROLL_MEMORY_MS || (!viewer.window && deltaY >= 0)) return;
    event.preventDefault();
    if (Math.abs(deltaX) > Math.abs(deltaY)) void pan(panel, current(panel), deltaX / panel.frame.width);
    else void scale(panel, 2 ** (deltaY / 250), (event.offsetX - panel.frame.left) / panel.frame.width);
  };

  canvas.onkeydown = (event) => {
    const panel = target.genomePanel();
    const factor = { "+": 0.5, "=": 0.5, "-": 2, "0": Number.MAX_SAFE_INTEGER }[event.key];
    const share = { ArrowLeft: -0.2, ArrowRight: 0.2 }[event.key];
    if (!panel || event.ctrlKey || event.metaKey || !(factor || share)) return;
    event.preventDefault();
    void (factor ? scale(panel, factor, 0.5) : pan(panel, current(panel), share ?? 0));
  };

  // A drag pans; on the whole genome, or with Shift, it marks the stretch to zoom to.
  canvas.onpointerdown = (down) => {
    if (down.button !== 0) return;
    const [panel, window, first] = [target.genomePanel(down), down.shiftKey ? null : viewer.window, down.offsetX];
    const band = element("div", { className: "band" });
    let hasMoved = false;
    canvas.setPointerCapture(down.pointerId);
    canvas.onpointermove = ({ offsetX }) => {
      hasMoved ||= Math.abs(offsetX - first) > CLICK_SLACK_PIXELS;
      if (!panel || !hasMoved) return;
      if (window) return pan(panel, window, (first - offsetX) / panel.frame.width);
      Object.assign(band.style, { left: `${Math.min(first, offsetX)}px`, width: `${Math.abs(offsetX - first)}px` });
      return canvas.after(band);
    };
    canvas.onpointerup = canvas.onpointercancel = (up) => {
      canvas.onpointermove = canvas.onpointerup = canvas.onpointercancel = null;
      band.remove();
      if (up.type !== "pointerup") return;
      if (!hasMoved) target.click(up);
      else if (panel && !window) {
        const [from, to] = [valueAt(panel, first), valueAt(panel, up.offsetX)];
        void show(panel, Math.min(from, to), Math.max(Math.abs(to - from), NARROWEST_WINDOW));
      }
    };
  };
}
