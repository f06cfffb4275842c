import { useEffect, useMemo, useRef, useState } from "preact/hooks";
import type { Piece, Row } from "../protocol";
import { coalesce } from "../state/coalesce";
import { online } from "../state/connection";
import type { Transcript } from "../state/transcript";
import { explain } from "../state/ui";
import { Button } from "./controls";
import { visible } from "./visible";

const maxBytes = 256 << 10;

interface Props {
  chat: Transcript;
  row: Row;
}

/** The way to all of a row that was too large to send. */
export function TooLarge(props: Props) {
  const [reading, setReading] = useState(false);
  return (
    <div class="too-large" data-testid="pieces" data-chrome>
      {reading ? (
        <Pieces {...props} />
      ) : (
        <div class="card pieces">
          <footer>
            <span class="muted">This is too large to show whole, and is cut.</span>
            <Button look="small" onClick={() => setReading(true)}>
              Read it in pieces
            </Button>
          </footer>
        </div>
      )}
    </div>
  );
}

/** A row's text, as it is drawn or raw. It comes one piece at a time, since a browser could not draw it all, and follows the row. */
export function Pieces({ chat, row, raw }: Props & { raw?: boolean }) {
  const [shown, setShown] = useState<{ piece?: Piece; failure?: string; offsets: number[] }>({ offsets: [0] });
  const wanted = useRef(shown.offsets);
  const read = useMemo(
    () =>
      coalesce(async () => {
        const offsets = wanted.current;
        const request = { seq: row.seq, row: true, raw, offset: offsets.at(-1), maxBytes };
        await chat.call("_acpmux/piece", request).then(
          (piece) => setShown({ offsets, piece }),
          (error) => setShown((before) => ({ ...before, failure: explain(error) })),
        );
      }),
    [chat, row.seq, raw],
  );
  useEffect(() => void read(), [read, row, online.value]);
  const turn = (offsets: number[]) => {
    wanted.current = offsets;
    return read();
  };
  const { piece, failure, offsets } = shown;
  return (
    <div class="card pieces" data-testid={raw ? "raw" : undefined} data-chrome>
      {piece && <pre key={offsets.length}>{visible(piece.text)}</pre>}
      {(failure || !piece) && <p class="muted">{failure ?? "Reading…"}</p>}
      {piece && piece.size > maxBytes && (
        <footer>
          <span class="muted">
            Piece {offsets.length} of {Math.max(Math.ceil(piece.size / maxBytes), offsets.length)}
          </span>
          <Button look="small" repeats disabled={offsets.length < 2} onClick={() => turn(offsets.slice(0, -1))}>
            Previous
          </Button>
          <Button look="small" repeats disabled={!piece.next} onClick={() => turn([...offsets, piece.next ?? 0])}>
            Next
          </Button>
        </footer>
      )}
    </div>
  );
}
