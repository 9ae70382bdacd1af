// The page as it is shown, as HTML: with what its components hold, and without its scripts.
// With `mark`, that attribute numbers the controls that can be used.
([most, mark]) => {
  const controls = [];
  const isUsable = (node) =>
    node.matches?.("a, button, input, [role=button]") && node.checkVisibility() && !node.disabled && !node.readOnly;
  const inert = document.implementation.createHTMLDocument();
  const isLeftOut = (node) =>
    ["style", "noscript"].includes(node.localName) || (node.localName == "script" && !node.type.includes("ld+json"));

  // Where the route takes up the fragment, a link to a place in the page names that as a parameter.
  // A route is written in full, since a link that begins with "#" is mostly taken to lead nowhere.
  const withoutPlace = (link) => {
    const [route, query] = link.hash.split("?"), parameters = [...new URLSearchParams(query ?? "")];
    const isPlace = parameters.length == 1 && document.getElementById(parameters[0][1]);
    const isHere = isPlace && route == (location.hash.split("?")[0] || "#/");
    return isHere ? link.href.split("#")[0] + route : link.href;
  };

  const copies = (node) => {
    if (isLeftOut(node)) return [];
    if (node.localName == "slot" && node.assignedNodes?.().length) return node.assignedNodes().flatMap(copies);
    // Hits that drop down from a search box in the navigation are the page's content.
    const hasHits = node.localName == "nav" && node.contains(window[Symbol.for("bingo.typed")] ?? null);
    const copy = hasHits ? inert.createElement("div") : inert.importNode(node);
    if (node instanceof HTMLAnchorElement && /^#[!/]/.test(node.hash)) copy.setAttribute("href", withoutPlace(node));
    if (mark && isUsable(node)) copy.setAttribute(mark, controls.push(node) - 1);
    for (const child of [...(node.shadowRoot ?? node).childNodes].flatMap(copies)) copy.appendChild(child);
    return [copy];
  };

  if (mark) window[Symbol.for("bingo.controls")] = controls;
  return `<!doctype html>${copies(document.documentElement)[0].outerHTML}`.slice(0, most + 1);
}
