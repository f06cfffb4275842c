import type { ComponentChildren } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { dialog, explain, report } from "../state/ui";
import { Button } from "./controls";

interface FormProps {
  title: string;
  /** Without it and `submit`, the dialog only tells something. */
  action?: string;
  /** Set while there is nothing to submit. */
  unready?: boolean;
  look?: string;
  submit?(fields: Record<string, string>): Promise<unknown>;
  /** Undoes what was submitted, if the dialog is cancelled. Without it, the dialog cannot be cancelled while it works. */
  cancel?(): void;
  children: ComponentChildren;
}

export function Form({ title, action, unready, look = "primary", submit, cancel, children }: FormProps) {
  const element = useRef<HTMLDialogElement>(null);
  const [busy, setBusy] = useState(false);
  const [failure, setFailure] = useState("");
  useLayoutEffect(() => element.current?.showModal(), []);
  useLayoutEffect(() => element.current?.querySelector(".failure")?.scrollIntoView({ block: "nearest" }), [failure, busy]);
  const close = () => element.current?.close();
  const leave = () => {
    cancel?.();
    close();
  };
  const committed = busy && !cancel;
  const send = (form: HTMLFormElement) => {
    if (!submit) return;
    const fields = [...new FormData(form)].map(([name, value]) => [name, String(value).trim()]);
    setBusy(true);
    submit(Object.fromEntries(fields))
      .then(close, (error) => (element.current ? setFailure(explain(error)) : report(error)))
      .finally(() => setBusy(false));
  };
  return (
    <dialog
      ref={element}
      aria-label={title}
      onCancel={(event) => (committed ? event.preventDefault() : leave())}
      onClose={() => (dialog.value = undefined)}
    >
      <form
        onSubmit={(event) => {
          event.preventDefault();
          send(event.currentTarget);
        }}
      >
        <h2>{title}</h2>
        {children}
        {failure && (
          <p class="callout failure" role="alert">
            {failure}
          </p>
        )}
        <footer>
          <Button look="outline" disabled={committed} onClick={leave}>
            {submit ? "Cancel" : "Close"}
          </Button>
          {submit && (
            <button type="submit" class={`button ${look}`} disabled={busy || unready}>
              {action}
            </button>
          )}
        </footer>
      </form>
    </dialog>
  );
}
