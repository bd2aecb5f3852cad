// Every page works without this file.

// The link box is several lines high, so Enter alone makes a new line.
document.querySelector("#id_links")?.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) event.target.form.requestSubmit();
});

for (const button of document.querySelectorAll("[data-use-device-zone]")) {
  const zone = Intl.DateTimeFormat().resolvedOptions().timeZone;
  const select = button.form.elements.time_zone;
  button.hidden = ![...select.options].some((option) => option.value === zone);
  button.addEventListener("click", () => {
    select.value = zone;
    button.form.requestSubmit();
  });
}
