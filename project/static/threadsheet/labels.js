// Labelling by keyboard, in a list of comments and one comment at a time.

{
  const oneByOne = document.querySelector("#one-by-one");
  const saving = new Set();
  let destination = null;

  // Leaving would drop a label that is on its way, and a later key is meant for the next comment.
  const leaveFor = (address) => {
    destination = address ?? destination;
    if (destination && !saving.size) location.assign(destination);
  };
  const isNoteTyped = () => Boolean(oneByOne.querySelector("textarea")?.value.trim());

  function move(step) {
    if (oneByOne && isNoteTyped()) return oneByOne.querySelector(".noting").setAttribute("open", "");
    if (oneByOne) return leaveFor(oneByOne.querySelector(step > 0 ? "#following" : "#previous")?.href);
    const comments = [...document.querySelectorAll(".comment:has(.strip)")];
    const place = comments.indexOf(document.activeElement.closest(".comment"));
    const next = place < 0 ? comments.find((each) => each.getBoundingClientRect().top > 0) : comments[place + step];
    next?.setAttribute("tabindex", "-1");
    next?.focus();
  }

  document.addEventListener("keydown", (event) => {
    const isTyping = event.target.closest("input, textarea, select");
    if (isTyping || destination || event.ctrlKey || event.metaKey || event.altKey) return;
    const steps = { j: 1, k: -1, ...(oneByOne && { arrowright: 1, arrowleft: -1 }) };
    const step = steps[event.key.toLowerCase()];
    if (step) return move(step);
    const comment = oneByOne?.querySelector(".strip") ?? event.target.closest(".comment");
    if (/^[1-9]$/.test(event.key) && !event.repeat) comment?.querySelectorAll("button.chip")[event.key - 1]?.click();
  });

  // The second click of a double one would take the label off again.
  document.addEventListener("click", (event) => {
    if ((event.detail > 1 || destination) && event.target.closest(".strip button.chip")) {
      event.preventDefault();
      event.stopPropagation();
    }
  }, { capture: true });

  document.addEventListener("htmx:beforeRequest", ({ detail: { elt, xhr } }) => {
    if (!oneByOne || !elt.matches("button.chip")) return;
    saving.add(xhr);
    if (elt.name === "give" && !isNoteTyped()) leaveFor(oneByOne.dataset.then);
    xhr.addEventListener("loadend", () => {
      const isSaved = xhr.status === 200 && !xhr.getResponseHeader("HX-Reswap");
      if (!isSaved) destination = null;
      // htmx sends a queued press only after this event.
      setTimeout(() => saving.delete(xhr) && leaveFor());
    });
  });
}
