// The worker pool, as the page sees it.
import type { Problem, Reply, Request } from "./generated/protocol";
import type { FromWorker, LoadedFile, ToWorker } from "./messages";

/** The worker's script, which the build puts here. */
declare const WORKER_SOURCE: string;

const MOST_HELPERS = 32;

/** The core refused the input, or has a question. */
export class Refusal extends Error {
  constructor(readonly problem: Problem) {
    super(problem.file ? `${problem.file}: ${problem.message}` : problem.message);
  }
}

/** The workers were stopped before they answered. Whoever stopped them tells the user. */
export class Interrupted extends Error {}

interface Listener {
  progress(stage: string, done: number): void;
  /** No request is waiting any more. */
  rest(): void;
  crash(explanation: string): void;
}

export class Engine {
  private readonly script = URL.createObjectURL(new Blob([WORKER_SOURCE], { type: "text/javascript" }));
  private readonly waiting = new Map<number, PromiseWithResolvers<Reply>>();
  private workers: Worker[] = [];
  private nextId = 0;

  constructor(
    private readonly module: WebAssembly.Module,
    private readonly listener: Listener,
  ) {
    // Optimised code outlives the workers, so only the first ones rehearse.
    this.start({ rehearses: true });
  }

  async ask<Type extends Request["type"]>(
    request: Request & { type: Type },
    files: LoadedFile[] = [],
  ): Promise<Extract<Reply, { type: Type }>> {
    if (this.workers.length === 0) this.start();
    const [id, answer] = [this.nextId++, Promise.withResolvers<Reply>()];
    this.waiting.set(id, answer);
    this.workers[0]?.postMessage({ type: "request", id, request, files } satisfies ToWorker);
    const reply = await answer.promise;
    if (reply.type === "problem") throw new Refusal(reply.problem);
    return reply as Extract<Reply, { type: Type }>;
  }

  /** Ends all work and forgets all data. */
  restart(): void {
    this.stop();
    this.start();
  }

  private stop(): void {
    for (const worker of this.workers.splice(0)) worker.terminate();
    for (const answer of this.waiting.values()) answer.reject(new Interrupted());
    this.waiting.clear();
    this.listener.rest();
  }

  private start({ rehearses } = { rehearses: false }): void {
    const cores = Math.min(navigator.hardwareConcurrency, MOST_HELPERS);
    // The coordinator rests while its helpers work, so there is one for every core; with one core it works itself.
    const channels = Array.from({ length: cores > 1 ? cores : 0 }, () => new MessageChannel());
    const [module, helpers] = [this.module, channels.map((channel) => channel.port1)];
    this.workers = [
      this.spawn({ type: "coordinate", module, helpers, rehearses }, helpers),
      ...channels.map(({ port2 }) => this.spawn({ type: "help", module, coordinator: port2 }, [port2])),
    ];
  }

  private spawn(role: ToWorker, ports: MessagePort[]): Worker {
    const worker = new Worker(this.script);
    worker.onmessage = ({ data }: MessageEvent<FromWorker>) => this.receive(data);
    worker.onerror = (event) => {
      event.preventDefault();
      // A worker that was never allowed to start has no message.
      if (event.message) this.receive({ type: "crash", cause: event.message, isPanic: false });
      else this.fail(BLOCKED);
    };
    worker.postMessage(role, ports);
    return worker;
  }

  private receive(message: FromWorker): void {
    if (message.type === "progress") {
      this.listener.progress(message.stage, message.done);
    } else if (message.type === "reply") {
      this.waiting.get(message.id)?.resolve(message.reply);
      this.waiting.delete(message.id);
      if (this.waiting.size === 0) this.listener.rest();
    } else if (message.isPanic) {
      this.fail(`Karyolens hit a bug, and stopped rather than go on wrongly. Please report it: ${message.cause}`);
    } else {
      this.fail(
        `A worker stopped, most likely for lack of memory (${message.cause}). The command line, karyolens analyze, takes larger input.`,
      );
    }
  }

  /** The next request starts new workers, so a fault at start-up cannot loop. */
  private fail(explanation: string): void {
    this.stop();
    this.listener.crash(explanation);
  }
}

export const BLOCKED =
  "Karyolens needs WebAssembly and web workers, and this browser blocks or lacks one of them. Use a current Chrome, Edge, " +
  "Firefox or Safari, and allow this page in any enhanced-security or lockdown mode.";
