// The stored page in its frame. No script runs in there, so this one listens from outside.

const PIECES = "data, [data-src]";
const BLOCKS = "br, div, p, li, td, h1, h2, h3, h4, h5, h6";
const STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };

const tidy = (text) => text.replace(/\s+/g, " ").trim();
const squeeze = (text) => text.replace(/\s+/g, "");
const hasOwnText = (element) => element.querySelector(":scope > data");

export class StoredPage {
  // `onPick` gets the value that was chosen: its text, its link, and the number of its element.
  constructor(page, onPick, wantsProse) {
    this.wantsProse = wantsProse;
    this.elements = [page.body, ...page.body.querySelectorAll("*")];
    this.pieces = [...page.querySelectorAll(PIECES)];
    this.pieces.forEach((piece, at) => (piece.tabIndex = at ? -1 : 0));
    page.addEventListener("click", (event) => {
      const value = this.selected(page.getSelection()) ?? this.clicked(event.target);
      if (value && event.detail < 2) onPick(value);
    });
    page.addEventListener("keydown", (event) => {
      if (!event.target.matches(PIECES) || !(event.key === "Enter" || event.key in STEPS)) return;
      event.preventDefault();
      if (event.key === "Enter") onPick(this.clicked(event.target));
      else this.step(event.target, STEPS[event.key]);
    });
  }

  // Highlighted words cut links and prose into pieces, so there a click takes the whole run of text.
  clicked(target) {
    const piece = target.closest(PIECES);
    const link = piece?.closest("[data-href]");
    if (!piece?.matches("data") || !(link || this.wantsProse())) return piece && this.value(piece);
    let run = piece;
    while (run !== link && hasOwnText(run.parentElement) && !run.parentElement.querySelector(BLOCKS)) {
      run = run.parentElement;
    }
    return this.value(run);
  }

  selected(selection) {
    const text = tidy(selection.toString());
    if (!text) return null;
    const around = selection.getRangeAt(0).commonAncestorContainer;
    selection.removeAllRanges();
    return { ...this.value(around.closest ? around : around.parentElement), text };
  }

  value(element) {
    const link = element.closest("[data-href]") ?? element.querySelector("[data-href]");
    const text = element.dataset.src ?? tidy(element.innerText ?? element.textContent);
    return { text, link: link?.dataset.href, at: this.elements.indexOf(element) };
  }

  // The next larger text around a value.
  wider({ text, at }) {
    let element = this.elements[at];
    while (element?.parentElement && tidy(element.innerText).length <= text.length) element = element.parentElement;
    return this.elements.includes(element) ? this.value(element) : null;
  }

  // The element that holds a value, given the number of the text node where it starts.
  find(text, start) {
    const piece = this.pieces.find((each) => Number(each.value) >= start);
    const holds = (element) => element.dataset.href === text || squeeze(element.textContent).includes(squeeze(text));
    let element = piece;
    while (element && !holds(element)) element = element.parentElement;
    return this.elements.indexOf(element ?? piece);
  }

  overlap(one, other) {
    const [first, second] = [this.elements[one] ?? null, this.elements[other] ?? null];
    return Boolean(first?.contains(second) || second?.contains(first));
  }

  // The depth of the two elements' closest common ancestor.
  kinship(one, other) {
    let depth = 0;
    for (let element = this.elements[one]; element; element = element.parentElement) {
      if (element.contains(this.elements[other] ?? null)) depth += 1;
    }
    return depth;
  }

  highlight(values) {
    for (const element of this.elements) delete element.dataset.label;
    for (const { field, at } of values) {
      const marks = this.elements[at]?.dataset;
      if (marks) marks.label = marks.label ? `${marks.label}, ${field}` : field;
    }
  }

  step(piece, by) {
    const next = this.pieces[this.pieces.indexOf(piece) + by];
    if (!next) return;
    [piece.tabIndex, next.tabIndex] = [-1, 0];
    next.focus();
  }
}
