// A value that the server works out, asked for again whenever it may have changed.

import { signal, type Signal } from "@preact/signals";
import { messageOf, Unreachable } from "./api";

export class Fetched<T> {
  readonly answer: Signal<T>;
  readonly problem = signal<string | null>(null);
  private timer: number | undefined;
  private running: Promise<void> = Promise.resolve();
  private queued: Promise<void> | undefined;

  constructor(
    first: T,
    private readonly load: () => Promise<T>,
  ) {
    this.answer = signal(first);
  }

  /** Requests never overlap, and the answer is from after this call. */
  now(): Promise<void> {
    return (this.queued ??= this.running =
      this.running.then(async () => {
        this.queued = undefined;
        try {
          this.answer.value = await this.load();
          this.problem.value = null;
        } catch (error) {
          if (!(error instanceof Unreachable)) this.problem.value = messageOf(error);
        }
      }));
  }

  /** A few times a second at most, however fast someone types. */
  soon(): void {
    this.timer ??= window.setTimeout(() => {
      this.timer = undefined;
      void this.now();
    }, 400);
  }
}
