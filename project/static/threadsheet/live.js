// Keeps a page up to date. The swap style "patch" changes only what differs, so a click that has
// begun, the focus, typed text and an open menu all outlast it. An element with `data-keep` in
// the answer is left as it is. Give an id to whatever may change its place.

const READERS_ATTRIBUTES = ["open", "aria-disabled"];

function patch(old, fresh) {
  if (old.nodeType !== Node.ELEMENT_NODE) {
    if (old.data !== fresh.data) old.data = fresh.data;
  } else if (!fresh.hasAttribute("data-keep")) {
    patchAttributes(old, fresh);
    patchChildren(old, fresh);
  }
}

function patchAttributes(old, fresh) {
  for (const name of new Set([...old.getAttributeNames(), ...fresh.getAttributeNames()])) {
    const value = fresh.getAttribute(name);
    if (READERS_ATTRIBUTES.includes(name) || value === old.getAttribute(name)) continue;
    if (value === null) old.removeAttribute(name);
    else old.setAttribute(name, value);
  }
}

// Nothing is ever moved, since that would take its focus.
function patchChildren(old, fresh) {
  const left = [...old.childNodes];
  for (const child of [...fresh.childNodes]) {
    const place = placeOf(child, left);
    if (place < 0) {
      old.insertBefore(child, left[0] ?? null);
      continue;
    }
    for (const gone of left.splice(0, place)) gone.remove();
    patch(left.shift(), child);
  }
  for (const gone of left) gone.remove();
}

// Only an id is looked for past another id, which may yet be wanted.
function placeOf(child, nodes) {
  const key = (node) => `${node.nodeName} ${node.id || node.classList?.[0]}`;
  for (const [place, node] of nodes.entries()) {
    if (key(node) === key(child)) return place;
    if (child.nodeType !== Node.ELEMENT_NODE || (node.id && !child.id)) break;
  }
  return -1;
}

document.body.setAttribute("hx-ext", "patch");
htmx.defineExtension("patch", {
  isInlineSwap: (style) => style === "patch",
  handleSwap(style, target, fragment) {
    if (style !== "patch") return false;
    patch(target, fragment.firstElementChild);
    htmx.process(target);
    return true;
  },
});

// Some browsers bring a page back as it was left, even one that they were told not to store.
addEventListener("pageshow", (event) => event.persisted && location.reload());
