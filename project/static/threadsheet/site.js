// The site's own conveniences. Every page works without them.

const openMenus = () => document.querySelectorAll(".menu[open]");

for (const goingElsewhere of ["click", "focusin"]) {
  document.addEventListener(goingElsewhere, ({ target }) => {
    for (const menu of openMenus()) menu.open = menu.contains(target);
  });
}

document.addEventListener("keydown", ({ key }) => {
  for (const menu of key === "Escape" ? openMenus() : []) {
    menu.open = false;
    menu.querySelector("summary").focus();
  }
});

// The link box is several lines high, so Enter alone makes a new line.
document.querySelector("#id_links")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
});

// The offer of a copy is for the form as it was. It is back with an answer for the form as it is.
for (const form of document.querySelectorAll("#submit")) {
  let hasChangedSinceAsking = false;
  form.addEventListener("input", ({ target }) => {
    hasChangedSinceAsking = true;
    if (target.name !== "fresh") form.querySelector("#copy-offer")?.style.setProperty("visibility", "hidden");
  });
  form.addEventListener("htmx:beforeRequest", () => (hasChangedSinceAsking = false));
  form.addEventListener("htmx:beforeSwap", (event) => hasChangedSinceAsking && event.preventDefault());
}

for (const button of document.querySelectorAll("[data-use-device-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const select = button.form.elements.time_zone;
  button.hidden = ![...select.options].some((option) => option.value === zone);
  button.addEventListener("click", () => {
    select.value = zone;
    button.form.requestSubmit();
  });
}

document.addEventListener("click", async ({ target: button }) => {
  if (!button.dataset.copy) return;
  const field = document.getElementById(button.dataset.copy);
  field.select();
  // Browsers offer `clipboard` only on HTTPS and on this machine.
  await (navigator.clipboard?.writeText(field.value) ?? document.execCommand("copy"));
  button.textContent = button.dataset.done;
});
