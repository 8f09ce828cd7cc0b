// The user's files, parameters and edits. They live here, so that a worker that dies takes nothing with it.
import { type Engine, Refusal } from "./engine";
import { assign, join_list, split_list } from "./generated/karyolens";
import type { Answer, Catalogue, Edit, NamedBytes, Parameter, Review, Settings, Summary } from "./generated/protocol";
import type { LoadedFile } from "./messages";
import { clearMessage, setState, showMessage } from "./status";

interface Job {
  files: LoadedFile[];
  settings: Settings;
  review: Review;
}

export interface NamedBlob {
  name: string;
  blob: Blob;
}

const EMPTY: Job = { files: [], settings: {}, review: [] };

function blobs(files: NamedBytes[]): NamedBlob[] {
  return files.map(({ name, bytes }) => ({ name, blob: new Blob([bytes]) }));
}

export class Session {
  job = EMPTY;
  /** The analysis that the worker holds. It is shown only while it is that of `job`. */
  analysed?: { job: Job; summary: Summary };
  /** Redraws the page for the current job. */
  onChange: () => Promise<void> = async () => {};
  private refusedFile?: LoadedFile;
  private earlierReviews: Review[] = [];
  private savedReview = EMPTY.review;
  private nextId = 0;

  constructor(
    readonly engine: Engine,
    readonly catalogue: Catalogue,
  ) {}

  get summary(): Summary | undefined {
    return this.analysed?.summary;
  }

  get hasUnsavedEdits(): boolean {
    return JSON.stringify(this.job.review) !== JSON.stringify(this.savedReview);
  }

  get canUndo(): boolean {
    return this.earlierReviews.length > 0;
  }

  parameter(flag: string): Parameter | undefined {
    return this.catalogue.parameters.flatMap((group) => group.parameters).find((each) => each.flag === flag);
  }

  value(flag: string): string {
    return this.job.settings[flag] ?? this.parameter(flag)?.default ?? "";
  }

  /** Adds files to those loaded; one with the same name is replaced. A project replaces everything. */
  async add(added: NamedBlob[]): Promise<void> {
    if (added.length === 0) return;
    setState("working");
    let files = this.numbered(added);
    let base = { ...this.job, files: this.job.files.filter((file) => file !== this.refusedFile) };
    const { project } = await this.engine.ask({ type: "project" }, files);
    if (project) {
      if (!this.clear()) return setState(this.analysed ? "done" : "idle");
      base = { files: this.numbered(blobs(project.files)), settings: project.settings, review: project.review };
      files = files.filter((file) => file.id !== project.id);
      this.savedReview = project.review;
    }
    const kept = base.files.filter((old) => !files.some((file) => file.name === old.name));
    await this.run({ ...base, files: [...kept, ...files] });
  }

  async openDemo(name: string): Promise<void> {
    setState("working");
    const { files } = await this.engine.ask({ type: "demo", name });
    await this.run({ ...EMPTY, files: this.numbered(blobs(files)) });
  }

  async remove(removed: LoadedFile): Promise<void> {
    const files = this.job.files.filter((file) => file !== removed);
    if (files.length > 0) await this.run({ ...this.job, files });
    else this.clear();
  }

  /** Sets a parameter; its default, or nothing, unsets it. */
  set(flag: string, value: string, job = this.job): Promise<void> {
    const { [flag]: _, ...others } = job.settings;
    const isUnset = value === "" || value === this.parameter(flag)?.default;
    return this.run({ ...job, settings: isUnset ? others : { ...others, [flag]: value } });
  }

  /** Sets the value that a list of assignments gives to some files or samples. */
  assign(flag: string, names: string[], value: string): Promise<void> {
    return this.set(flag, assign(this.value(flag), names, value));
  }

  edit(edit: Edit): Promise<void> {
    const place = ({ sample, chromosome, start, end, is_gain }: Edit): string =>
      JSON.stringify([sample, chromosome, start, end, is_gain]);
    const others = this.job.review.filter((other) => place(other) !== place(edit));
    this.earlierReviews.push(this.job.review);
    return this.run({ ...this.job, review: edit.decision === "undecided" && !edit.note ? others : [...others, edit] });
  }

  async undo(): Promise<void> {
    const review = this.earlierReviews.pop();
    if (review) await this.run({ ...this.job, review });
  }

  markSaved(): void {
    this.savedReview = this.analysed?.job.review ?? EMPTY.review;
  }

  /** Forgets everything, workers included, unless the user would rather keep unsaved edits. */
  clear(): boolean {
    if (this.hasUnsavedEdits && !confirm("Your edits are not saved in a project. Discard them?")) return false;
    [this.job, this.analysed, this.earlierReviews, this.savedReview] = [EMPTY, undefined, [], EMPTY.review];
    this.engine.restart();
    clearMessage();
    setState("idle");
    void this.onChange();
    return true;
  }

  /** The workers are gone, and the results with them. The job stays. */
  interrupted(explanation: string, state: "idle" | "error"): void {
    const earlier = this.analysed?.job;
    this.analysed = undefined;
    const actions: [string, () => void][] = this.job.files.length > 0 ? [["Run again", () => this.run(this.job)]] : [];
    if (earlier && earlier !== this.job) actions.push(["Go back to before this change", () => this.run(earlier)]);
    showMessage(
      actions.length > 0 ? `${explanation} Your files, parameters and edits are kept.` : explanation,
      state,
      actions,
    );
    void this.onChange();
  }

  private numbered(files: NamedBlob[]): LoadedFile[] {
    return files.map((file) => ({ ...file, id: this.nextId++ }));
  }

  private async run(job: Job): Promise<void> {
    [this.job, this.refusedFile] = [job, undefined];
    clearMessage();
    setState("working");
    if (!this.analysed) void this.onChange();
    try {
      const { summary } = await this.engine.ask(
        { type: "analyze", settings: job.settings, review: job.review },
        job.files,
      );
      this.analysed = { job, summary };
      if (this.job !== job) return;
      await this.onChange();
      if (this.job === job) setState("done");
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (this.job === job) await this.refused(job, error);
    }
  }

  /** Goes back to the last job that worked, if there is one, and offers ways to go on with the refused one. */
  private async refused(job: Job, refusal: Refusal): Promise<void> {
    const { answers, file } = refusal.problem;
    const answer = ({ flag, value }: Answer): Promise<void> => {
      const isList = ["list", "assignments"].includes(this.parameter(flag)?.control ?? "");
      return this.set(flag, isList ? join_list([...split_list(job.settings[flag] ?? ""), value]) : value, job);
    };
    const actions = answers.map((each): [string, () => void] => [each.label, () => answer(each)]);
    const culprit = job.files.find(({ name }) => name === file);
    let text = refusal.message;
    if (this.analysed) {
      this.job = this.analysed.job;
      text += answers.length > 0 ? "" : " The results below are from before this change.";
      const keep = (): void => {
        this.analysed = undefined;
        void this.run(job);
      };
      actions.push(["Keep the change and correct it", keep]);
    } else if (culprit) {
      this.refusedFile = answers.length > 0 ? undefined : culprit;
      if (job.files.length > 1) actions.push(["Go on without this file", () => this.remove(culprit)]);
    }
    await this.onChange();
    showMessage(text, answers.length > 0 ? "question" : "error", actions);
  }
}
