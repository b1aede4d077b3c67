// Ticks every round that was found, as for a losing streak.

document.querySelector("[data-pick-all]")?.addEventListener("click", () => {
  for (const box of document.querySelectorAll(".desk-pick input")) {
    box.checked = true;
  }
});
