// Marking pages by keyboard. Marks are sent in order, so that the last one for a page wins.

const cards = [...document.querySelectorAll("#review article")];
const onward = document.querySelector("#onward");
let sending = Promise.resolve();

function mark(card, form) {
  const isRight = form === card.querySelector("form");
  show(card, "", "Saving…");
  sending = sending.then(async () => {
    const problem = await send(form);
    if (problem) show(card, "warn", `Not saved. ${problem}`);
    else show(card, isRight ? "good" : "bad", isRight ? "Marked right" : "Marked wrong");
  });
  (cards[cards.indexOf(card) + 1] ?? onward.querySelector("button")).focus();
}

async function send(form) {
  const body = new FormData(form);
  body.set("quietly", "yes");
  const answer = await fetch(form.action, { method: "POST", body, headers: { Accept: "text/html" } }).catch(() => null);
  if (!answer) return "The server does not answer.";
  if (answer.ok) return null;
  const page = new DOMParser().parseFromString(await answer.text(), "text/html");
  return page.querySelector("[role=alert]")?.textContent ?? answer.statusText;
}

function show(card, tone, text) {
  card.className = `card ${tone}`;
  card.querySelector("output").textContent = text;
}

cards.forEach((card, at) => {
  const [right, wrong] = card.querySelectorAll("form");
  const keys = {
    y: () => mark(card, right),
    n: () => mark(card, wrong),
    j: () => cards[at + 1]?.focus(),
    k: () => cards[at - 1]?.focus(),
  };
  card.addEventListener("keydown", (event) => {
    if (!(event.ctrlKey || event.metaKey || event.altKey || event.repeat)) keys[event.key.toLowerCase()]?.();
  });
  card.addEventListener("submit", (event) => {
    event.preventDefault();
    mark(card, event.target);
  });
});

onward?.addEventListener("click", async (event) => {
  const control = event.target.closest("a, button");
  if (!control) return;
  event.preventDefault();
  await sending;
  if (control.form) control.form.submit();
  else location.assign(control.href);
});
cards[0]?.focus({ preventScroll: true });
