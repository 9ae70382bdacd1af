// Suggestions under the search box, as a combobox. Without this script the box is a plain form.

const PAUSE_MS = 120;

function addSuggestions(box) {
  const list = Object.assign(document.createElement("ul"), { id: "suggestions", className: "suggestions", hidden: true });
  list.setAttribute("role", "listbox");
  list.setAttribute("aria-label", box.dataset.suggestionsLabel);
  box.after(list);
  box.autocomplete = "off";
  for (const [name, value] of Object.entries({ role: "combobox", "aria-autocomplete": "list", "aria-controls": list.id })) {
    box.setAttribute(name, value);
  }
  let typed = box.value, active = -1, timer, request;

  function show(texts) {
    list.replaceChildren(...texts.map((text, number) => {
      const option = Object.assign(document.createElement("li"), { id: `suggestion${number}`, textContent: text });
      option.setAttribute("role", "option");
      return option;
    }));
    list.hidden = !texts.length;
    box.setAttribute("aria-expanded", !list.hidden);
    box.removeAttribute("aria-activedescendant");
    active = -1;
  }

  function stopAsking() {
    clearTimeout(timer);
    request?.abort();
  }

  function close() {
    stopAsking();
    show([]);
  }

  async function ask() {
    request = new AbortController();
    try {
      const answer = await fetch(`${box.dataset.suggestions}?${new URLSearchParams({ q: typed })}`, { signal: request.signal });
      show(answer.ok ? await answer.json() : []);
    } catch (error) {
      if (error.name !== "AbortError") show([]);
    }
  }

  // Past either end of the list is what was typed.
  function move(step) {
    const options = [...list.children];
    stopAsking();
    active = (active + 1 + step + options.length + 1) % (options.length + 1) - 1;
    options.forEach((option, number) => option.setAttribute("aria-selected", number === active));
    box.setAttribute("aria-activedescendant", options[active]?.id ?? "");
    box.value = options[active]?.textContent ?? typed;
  }

  box.addEventListener("input", () => {
    stopAsking();
    typed = box.value;
    timer = setTimeout(ask, PAUSE_MS);
  });
  box.addEventListener("keydown", event => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (list.hidden || event.isComposing || !(step || event.key === "Escape")) return;
    event.preventDefault();
    if (step) return move(step);
    box.value = typed;
    close();
  });
  box.addEventListener("blur", close);
  box.form.addEventListener("submit", close);
  list.addEventListener("mousedown", event => event.preventDefault()); // the box keeps the focus
  list.addEventListener("click", event => {
    if (event.target === list) return;
    box.value = event.target.textContent;
    box.form.requestSubmit();
  });
  close();
}

document.querySelectorAll("input[data-suggestions]").forEach(addSuggestions);

// Back brings a page with the choices that led away from it, above the hits of the earlier ones.
addEventListener("pageshow", event => {
  if (event.persisted) document.querySelectorAll("form[autocomplete=off]").forEach(form => form.reset());
});
