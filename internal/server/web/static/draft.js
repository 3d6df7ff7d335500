// Keeps a typed reason while the owner looks at other views and pages in this tab.
/** @type {HTMLInputElement | null} */
const reason = document.querySelector("input[data-draft]");
if (reason) {
  const key = `${document.body.dataset.base} ${reason.dataset.draft}`;
  reason.value = sessionStorage.getItem(key) ?? reason.value;
  reason.addEventListener("input", () => sessionStorage.setItem(key, reason.value));
}
