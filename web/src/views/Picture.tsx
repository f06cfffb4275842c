import { useEffect, useRef, useState } from "preact/hooks";
import type { Picture as Given } from "../protocol";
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
  const id = `${chatId} ${blobId}`;
  const content = data ?? (fetched?.id === id ? fetched?.data : undefined);
  useEffect(() => {
    if (content || !blobId || !online.value) return;
    call("_acpmux/blob", { sessionId: chatId, id: blobId }).then(
      (blob) => setFetched({ id, data: blob.data }),
      () => {}, // its name stands in
    );
  }, [id, online.value]);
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

/** The pictures that an agent gave. */
export const Pictures = ({ chatId, images }: { chatId: string; images: Given[] }) => (
  <div class="attachments pictures" data-chrome>
    {images.map((image) => (
      <Picture chatId={chatId} name={`Picture (${image.mimeType})`} {...image} />
    ))}
  </div>
);
