// Takes a browser that opens Aerie's bare address back to its login. Unlike a cookie, what is
// stored here is for this port alone.
const base = document.body.dataset.base;
if (base) {
  localStorage.setItem("base", base);
} else if (location.pathname === "/" && localStorage.getItem("base")) {
  location.replace(`${localStorage.getItem("base")}/`);
}
