// What passes between the page and its workers.
import type { Reply, Request } from "./generated/protocol";

/** One of the user's files. `id` is never reused, so the worker can cache what it has read. */
export interface LoadedFile {
  id: number;
  name: string;
  blob: Blob;
}

export type ToWorker =
  | { type: "coordinate"; module: WebAssembly.Module; helpers: MessagePort[]; rehearses: boolean }
  | { type: "help"; module: WebAssembly.Module; coordinator: MessagePort }
  | { type: "request"; id: number; request: Request; files: LoadedFile[] };

export type FromWorker =
  | { type: "reply"; id: number; reply: Reply }
  | { type: "progress"; stage: string; done: number }
  | { type: "crash"; cause: string; isPanic: boolean };
