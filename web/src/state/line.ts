// A WebSocket that notices when the network drops without a word. internal/daemon/web/pulse.go is its other end.

const pulse = "acpmux.pulse.v1";
/** The daemon sends something every 5 s. */
const silenceMs = 15_000;
const answerMs = 4000;

interface Listener {
  opened(): void;
  heard(message: string): void;
  lost(): void;
}

export class Line {
  private readonly socket: WebSocket;
  private readonly decoder = new TextDecoder();
  /** The pieces of a long message, which comes so that a slow line shows its progress. */
  private pieces = "";
  private silence?: number;
  private answeredAt = performance.now();

  constructor(
    token: string,
    private readonly listener: Listener,
  ) {
    this.socket = new WebSocket(location.origin.replace(/^http/, "ws"), [pulse, "acpmux.v1", `acpmux.token.${token}`]);
    this.socket.binaryType = "arraybuffer";
    this.socket.onopen = listener.opened;
    this.socket.onmessage = ({ data }) => this.receive(data);
    this.socket.onclose = listener.lost;
    this.expect();
  }

  get open() {
    return this.socket.readyState === WebSocket.OPEN;
  }

  send(message: string) {
    this.socket.send(message);
  }

  /** The listener hears no more. */
  close() {
    clearTimeout(this.silence);
    this.socket.onopen = this.socket.onmessage = this.socket.onclose = null;
    this.socket.close();
  }

  private expect() {
    this.silence = setTimeout(this.listener.lost, silenceMs);
  }

  private answer() {
    // A hidden tab's timers run late, so the answer goes by what comes.
    if (this.open && performance.now() - this.answeredAt > answerMs) {
      this.answeredAt = performance.now();
      this.send("");
    }
  }

  private receive(data: string | ArrayBuffer) {
    clearTimeout(this.silence);
    // An older daemon has no pulse, so its silence means nothing.
    if (this.socket.protocol === pulse) {
      this.expect();
      this.answer();
    }
    if (typeof data === "string") return this.listener.heard(data);
    const piece = this.decoder.decode(data, { stream: true });
    this.pieces += piece;
    if (!piece.endsWith("\n")) return;
    const message = this.pieces;
    this.pieces = "";
    this.listener.heard(message);
  }
}
