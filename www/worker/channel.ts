const LARGEST_SPARE = 16e6;

/**
 * Bytes between two workers, in order. Its buffers go back and forth, since fresh memory costs more than the copying.
 * So what `receive` gives must be read before the next `send`.
 */
export class Channel {
  private readonly arrived: Uint8Array<ArrayBuffer>[] = [];
  private readonly waiting: ((bytes: Uint8Array<ArrayBuffer>) => void)[] = [];
  private spare?: ArrayBuffer;

  constructor(private readonly port: MessagePort) {
    port.onmessage = ({ data }: MessageEvent<Uint8Array<ArrayBuffer>>) => {
      const receiver = this.waiting.shift();
      if (receiver) receiver(data);
      else this.arrived.push(data);
    };
  }

  send(bytes: Uint8Array): void {
    const { spare } = this;
    const buffer = spare && spare.byteLength >= bytes.length ? spare : new ArrayBuffer(bytes.length);
    const message = new Uint8Array(buffer, 0, bytes.length);
    message.set(bytes);
    this.spare = undefined;
    this.port.postMessage(message, [buffer]);
  }

  async receive(): Promise<Uint8Array> {
    const bytes =
      this.arrived.shift() ?? (await new Promise<Uint8Array<ArrayBuffer>>((give) => this.waiting.push(give)));
    if (bytes.buffer.byteLength <= LARGEST_SPARE) this.spare = bytes.buffer;
    return bytes;
  }
}
