// Keeps what is typed in each field with data-draft while the owner looks at other pages in this tab,
// or logs in again. The attribute's value names the draft.
/** @type {NodeListOf<HTMLInputElement | HTMLTextAreaElement>} */
const fields = document.querySelectorAll("[data-draft]");
for (const field of fields) {
  const key = `draft ${field.dataset.draft}`;
  field.value = sessionStorage.getItem(key) ?? field.value;
  field.addEventListener("input", () => sessionStorage.setItem(key, field.value));
}
