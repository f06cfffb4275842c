// The one rule for gestures: a press acts on what the person saw, once.
// It is kept here, ahead of every handler, so that no control has to think of it.

/** Presses that follow each other within this time are one gesture, as in a double click. */
const gestureMs = 500;
/** Nobody has read a control that came under the pointer less than this long ago. */
const glanceMs = 300;
/** How far a pointer may stray and still rest. */
const stray = { mouse: 8, finger: 32 };

const controls = "button, a, label, summary, input, textarea, select";
/** What may be pressed many times in a row: it only steps, toggles or takes text. */
const harmless = "[data-repeats], [aria-expanded], [aria-pressed], label, summary, textarea";

interface Press {
  control?: Element | null;
  time: number;
}

interface Point {
  x: number;
  y: number;
}

let click: (Press & Point) | undefined;
let key: Press | undefined;
/** Where the mouse is, and on what. */
let pointer: (Point & { control?: Element | null }) | undefined;
/** The last control that came under the mouse by itself. */
let slid: (Press & Point) | undefined;
let closingMenu = false;

const controlOf = (target: EventTarget | null) =>
  target instanceof Element ? (target.closest("label") ?? target.closest(controls)) : null;
const mayRepeat = (control: Element | null, first: Press) => !control || (control === first.control && control.matches(harmless));

function swallow(event: Event) {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function moved({ clientX: x, clientY: y, pointerType, target }: PointerEvent) {
  const mouse = pointerType === "mouse";
  const left = (point?: Point) => point && Math.hypot(x - point.x, y - point.y) > (mouse ? stray.mouse : stray.finger);
  if (left(click)) click = undefined;
  if (left(slid) || !mouse) slid = undefined;
  if (!mouse) pointer = undefined;
  else if (pointer?.x !== x || pointer.y !== y) pointer = { x, y, control: controlOf(target) };
}

/** Notes what lies under a mouse that has not moved. */
function found(target: EventTarget | null, time: number) {
  const control = controlOf(target);
  if (!pointer || pointer.control === control) return;
  pointer = { ...pointer, control };
  slid = { ...pointer, time };
}

function entered({ clientX, clientY, target, timeStamp }: PointerEvent) {
  if (pointer?.x === clientX && pointer.y === clientY) found(target, timeStamp);
}

function pressed(event: PointerEvent) {
  moved(event);
  key = undefined;
  const menu = document.querySelector(".menu:popover-open");
  closingMenu = Boolean(menu && !event.composedPath().includes(menu));
}

function clicked(event: MouseEvent) {
  const closesMenu = closingMenu;
  closingMenu = false; // a screen reader may click without a press
  if (event.detail === 0) return; // a key made it
  const { clientX: x, clientY: y, timeStamp: time } = event;
  const control = controlOf(event.target);
  const first = click && (event.detail > 1 || time - click.time < gestureMs) ? click : undefined;
  const unseen = control && control === slid?.control && time - slid.time < glanceMs;
  click = { x, y, time, control: first ? first.control : control };
  if (closesMenu) document.querySelector<HTMLElement>(".menu:popover-open")?.hidePopover();
  if (closesMenu || (first ? !mayRepeat(control, first) : unseen)) swallow(event);
}

function keyed(event: KeyboardEvent) {
  const { timeStamp: time } = event;
  const control = event.target instanceof Element ? event.target.closest(controls) : null;
  const acts = !event.isComposing && (event.key === "Enter" || (event.key === " " && control?.matches("button")));
  const first = key && (event.repeat || time - key.time < gestureMs) ? key : undefined;
  click = undefined;
  key = acts ? { time, control: first ? first.control : control } : undefined;
  if (acts && first && !mayRepeat(control, first)) swallow(event);
}

export function guardGestures() {
  const listen = <K extends keyof WindowEventMap>(type: K, listener: (event: WindowEventMap[K]) => unknown) =>
    addEventListener(type, listener, { capture: true, passive: type === "wheel" });
  listen("pointermove", moved);
  listen("pointerover", entered);
  // While typing hides the cursor, or another window is in use, a browser tells of that only with the press itself.
  setInterval(() => pointer && found(document.elementFromPoint(pointer.x, pointer.y), performance.now()), glanceMs);
  listen("pointerdown", pressed);
  listen("mousedown", (event) => closingMenu && event.preventDefault()); // or a field beneath would take the focus
  listen("click", clicked);
  listen("keydown", keyed);
  // Whoever scrolls or types has begun something new.
  listen("wheel", () => (click = pointer = slid = undefined));
  listen("input", (event) => {
    if (event instanceof InputEvent && event.inputType !== "insertLineBreak") click = key = undefined;
  });
}
