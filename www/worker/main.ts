// One worker coordinates and holds the data. The others only run the batches that it sends them.
import { Coordinator, initSync, on_panic, serve } from "../generated/karyolens";
import type { FromWorker, ToWorker } from "../messages";

const PROGRESS_INTERVAL_MS = 50;

function tell(message: FromWorker, transfer: Transferable[] = []): void {
  postMessage(message, { transfer });
}

function start(module: WebAssembly.Module): void {
  initSync({ module });
  on_panic((cause) => tell({ type: "crash", cause, isPanic: true }));
}

/** A helper answers its batches in the order it got them. */
function helperAt(port: MessagePort): (batch: Uint8Array<ArrayBuffer>) => Promise<Uint8Array> {
  const waiting: ((reply: Uint8Array) => void)[] = [];
  port.onmessage = ({ data }: MessageEvent<Uint8Array>) => waiting.shift()?.(data);
  return (batch) => {
    port.postMessage(batch, [batch.buffer]);
    return new Promise((resolve) => waiting.push(resolve));
  };
}

let lastProgress = { stage: "", time: 0 };
function reportProgress(stage: string, done: number): void {
  const time = performance.now();
  if (stage === lastProgress.stage && time - lastProgress.time < PROGRESS_INTERVAL_MS) return;
  lastProgress = { stage, time };
  tell({ type: "progress", stage, done });
}

let coordinator: Coordinator;
let queue = Promise.resolve();

self.onmessage = ({ data: message }: MessageEvent<ToWorker>) => {
  if (message.type === "coordinate") {
    start(message.module);
    coordinator = new Coordinator(message.helpers.map(helperAt), reportProgress);
  } else if (message.type === "help") {
    start(message.module);
    message.coordinator.onmessage = ({ data }: MessageEvent<Uint8Array>) => {
      const reply = serve(data);
      message.coordinator.postMessage(reply, [reply.buffer as ArrayBuffer]);
    };
  } else {
    const { id, request, files } = message;
    queue = queue.then(async () => {
      const ids = Uint32Array.from(files, (file) => file.id);
      const reply = await coordinator.handle(
        request,
        ids,
        files.map((file) => file.name),
        files.map((file) => file.blob),
      );
      const bytes = reply.type === "figure" ? reply.bytes : reply.type === "export" ? reply.file.bytes : undefined;
      tell({ type: "reply", id, reply }, bytes ? [bytes.buffer] : []);
    });
  }
};

self.onunhandledrejection = ({ reason }: PromiseRejectionEvent) =>
  tell({ type: "crash", cause: String(reason), isPanic: false });
