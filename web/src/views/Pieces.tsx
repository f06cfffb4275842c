import { useState } from "preact/hooks";
import type { Piece } from "../protocol";
import type { Transcript } from "../state/transcript";
import { Button } from "./controls";

const maxBytes = 256 << 10;

/** Pages through a row that was too large to send, one piece at a time, since a browser could not draw it all. */
export function Pieces({ chat, seq }: { chat: Transcript; seq: number }) {
  const [shown, setShown] = useState<{ piece: Piece; offsets: number[] }>();
  const read = async (offsets: number[]) =>
    setShown({ offsets, piece: await chat.call("_acpmux/piece", { seq, row: true, offset: offsets.at(-1), maxBytes }) });
  const { piece, offsets = [] } = shown ?? {};
  return (
    <div class="card pieces" data-testid="pieces" data-chrome>
      {piece && <pre key={offsets.length}>{piece.text}</pre>}
      {piece ? (
        <footer>
          <span class="muted">
            Piece {offsets.length} of {Math.max(Math.ceil(piece.size / maxBytes), offsets.length)}
          </span>
          <Button look="small" disabled={offsets.length < 2} onClick={() => read(offsets.slice(0, -1))}>
            Previous
          </Button>
          <Button look="small" disabled={!piece.next} onClick={() => read([...offsets, piece.next ?? 0])}>
            Next
          </Button>
        </footer>
      ) : (
        <footer>
          <span class="muted">This is too large to show whole, and is cut.</span>
          <Button look="small" onClick={() => read([0])}>
            Read it in pieces
          </Button>
        </footer>
      )}
    </div>
  );
}
