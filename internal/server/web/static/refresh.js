// Reloads a page that shows unfinished work, but never under a reader's eyes or hands.

/** @returns {boolean} whether a reload would lose the reader's place. */
function reading() {
  const scrolledBack = (document.querySelector(".log")?.scrollTop ?? 0) < -1;
  const selecting = getSelection()?.isCollapsed === false;
  return scrolledBack || selecting || document.querySelector(":focus-visible, li + li details[open]") !== null;
}

const timer = setInterval(() => {
  if (!document.hidden && !reading()) {
    clearInterval(timer); // A second reload would cancel one that is slow.
    location.reload();
  }
}, 1000 * Number(document.body.dataset.reload));
// It would also cancel a link that is being followed.
addEventListener("beforeunload", () => clearInterval(timer));
