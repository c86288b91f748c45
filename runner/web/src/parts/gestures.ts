// A key press or a double click belongs to the control that it began on. Its first part often moves the
// focus, or takes a row away, and the rest must not act on whatever has taken that place.

/** Held down, these go on moving the focus from control to control. */
const MOVES_FOCUS = /^(Tab|F6|Arrow.*)$/;
/** Each click on one of these counts, however fast they come. */
const REPEATABLE = "[role=toolbar] button, [aria-expanded]";
/** Clicks that go on after a double click are meant one by one if they are this far apart. */
const DELIBERATE_MS = 250;

function swallow(event: Event): void {
  event.preventDefault();
  event.stopImmediatePropagation();
}

function closest(event: Event, selector: string): Element | null {
  return event.target instanceof Element ? event.target.closest(selector) : null;
}

function confineKeys(): void {
  let pressedOn: EventTarget | null = null;
  let isDown = false;
  const onDown = (event: KeyboardEvent): void => {
    isDown = true;
    if (!event.repeat) pressedOn = event.target;
    if (event.target === pressedOn) return;
    // Tab in the document nests an item, or adds a row.
    if (!MOVES_FOCUS.test(event.key) || closest(event, ".sheet")) swallow(event);
  };
  // A key types into what has the focus once its `keydown` has been handled.
  const onTyping = (event: Event): void => {
    if (isDown && event.target !== pressedOn) swallow(event);
  };
  addEventListener("keydown", onDown, true);
  for (const type of ["keypress", "beforeinput"]) addEventListener(type, onTyping, true);
  for (const type of ["keyup", "pointerdown"]) addEventListener(type, () => (isDown = false), true);
  // The key may be let go in another window.
  addEventListener("blur", () => (isDown = false));
}

function confineClicks(): void {
  let firstControl: Element | null = null;
  let lastPress = 0;
  let isSurplus = false;
  const onDown = (event: MouseEvent): void => {
    const control = closest(event, "button, .tabs li");
    if (event.detail <= 1) firstControl = control;
    const isDeliberate =
      event.detail <= 1 || (event.detail > 2 && event.timeStamp - lastPress >= DELIBERATE_MS);
    const isRepeatable = control === firstControl && control?.matches(REPEATABLE);
    isSurplus = firstControl !== null && !isDeliberate && !isRepeatable;
    lastPress = event.timeStamp;
    if (isSurplus) swallow(event);
  };
  // A click that a key makes has a `detail` of 0.
  const onRest = (event: MouseEvent): void => {
    if (isSurplus && event.detail > 1) swallow(event);
  };
  addEventListener("mousedown", onDown, true);
  for (const type of ["mouseup", "click", "auxclick", "dblclick"] as const)
    addEventListener(type, onRest, true);
}

/** To be called once, before any other listener is added. */
export function confineGestures(): void {
  confineKeys();
  confineClicks();
}
