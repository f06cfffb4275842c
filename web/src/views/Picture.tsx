import { useEffect, useRef, useState } from "preact/hooks";
import { call, online } from "../state/connection";

interface PictureProps {
  chatId: string;
  name?: string;
  mimeType?: string;
  /** The image in base64, or else the id of its blob. */
  data?: string;
  blobId?: string;
}

/** A thumbnail that opens to its full size. */
export function Picture({ chatId, name = "Attached image", mimeType, data, blobId }: PictureProps) {
  const [fetched, setFetched] = useState<{ id: string; data: string }>();
  const [zoomed, setZoomed] = useState(false);
  const zoom = useRef<HTMLDialogElement>(null);
  const content = data ?? (fetched?.id === blobId ? fetched?.data : undefined);
  useEffect(() => {
    if (content || !blobId || !online.value) return;
    call("_acpmux/blob", { sessionId: chatId, id: blobId }).then(
      (blob) => setFetched({ id: blobId, data: blob.data }),
      () => {}, // its name stands in
    );
  }, [blobId, online.value]);
  useEffect(() => zoom.current?.showModal(), [zoomed]);
  if (!content) return <span class="chip">{name}</span>;
  const image = <img src={`data:${mimeType};base64,${content}`} alt={name} />;
  return (
    <>
      <button type="button" class="picture" onClick={() => setZoomed(true)}>
        {image}
      </button>
      {zoomed && (
        <dialog class="zoom" ref={zoom} aria-label={name} onClose={() => setZoomed(false)}>
          <button type="button" aria-label="Close" onClick={() => zoom.current?.close()}>
            {image}
          </button>
        </dialog>
      )}
    </>
  );
}
