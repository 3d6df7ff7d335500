// Reloads a page that shows work in progress, but never under a reader's eyes or hands.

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
}, 3000);
// It would also cancel a link that is being followed.
addEventListener("beforeunload", () => clearInterval(timer));
