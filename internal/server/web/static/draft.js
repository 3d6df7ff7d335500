// Keeps what is typed in each field with data-draft while the owner looks at other pages in this tab,
// or logs in again. The attribute's value names the draft.

// A new login opens in a new tab, so a tab whose login has ended hands its drafts on to the next that has one.
if (document.body.dataset.base) {
  /** @type {Record<string, string>} */
  const handedOn = JSON.parse(localStorage.getItem("drafts") ?? "{}");
  localStorage.removeItem("drafts");
  for (const [key, typed] of Object.entries(handedOn)) {
    sessionStorage.setItem(key, typed);
  }
} else if (sessionStorage.length > 0) {
  localStorage.setItem("drafts", JSON.stringify(sessionStorage));
}

/** @type {NodeListOf<HTMLInputElement | HTMLTextAreaElement>} */
const fields = document.querySelectorAll("[data-draft]");
for (const field of fields) {
  const key = `draft ${field.dataset.draft}`;
  field.value = sessionStorage.getItem(key) ?? field.value;
  field.addEventListener("input", () => sessionStorage.setItem(key, field.value));
}
