// What a narrow screen needs: signs on what scrolls, equations that fit, and pictures that enlarge.
const SCROLLERS = ".results, .picture, .pst-scrollable-table-container, .output.text_html:has(table)";

function markScrollers() {
  for (const box of document.querySelectorAll(`article :is(${SCROLLERS})`)) {
    const place = box.scrollLeft;
    box.classList.remove("scrolls");  // Without it a table wraps its cells, and may fit.
    const scrolls = box.scrollWidth > box.clientWidth + 1;
    const sign = box.previousElementSibling?.matches(".sign") && box.previousElementSibling;
    box.classList.toggle("scrolls", scrolls);
    box.scrollLeft = place;
    if (scrolls && !sign) {
      const words = box.matches(".picture") ? "Scroll sideways, or tap to enlarge" : "Scroll sideways";
      box.insertAdjacentHTML("beforebegin", `<div class="sign">${words} →</div>`);
      box.tabIndex = 0;
    } else if (sign && !scrolls) {
      sign.remove();
    }
  }
}

function fitEquations() {
  for (const block of document.querySelectorAll("article div.math")) {
    block.style.fontSize = "";
    const width = block.querySelector("mjx-math")?.getBoundingClientRect().width;
    if (width > block.clientWidth) {
      block.style.fontSize = `${Math.floor((97 * block.clientWidth) / width)}%`;
    }
  }
}

function enlarge(picture) {
  const dialog = document.createElement("dialog");
  dialog.className = "enlarged";
  dialog.innerHTML = "<button autofocus>Close</button>";
  const copy = dialog.appendChild(picture.cloneNode(true));
  copy.removeAttribute("style");
  copy.removeAttribute("tabindex");
  dialog.addEventListener("click", () => dialog.close());
  dialog.addEventListener("close", () => dialog.remove());
  document.body.appendChild(dialog).showModal();
}

// A link may point into a fold.
function revealTarget() {
  const target = document.getElementById(decodeURIComponent(location.hash.slice(1)));
  if (!target) return;
  target.querySelector(":scope > details.detail")?.setAttribute("open", "");
  for (let fold = target.closest("details"); fold; fold = fold.parentElement.closest("details")) {
    fold.open = true;
  }
  target.scrollIntoView();
}

function layOut() {
  fitEquations();
  markScrollers();
}

addEventListener("load", async () => {
  for (const picture of document.querySelectorAll(".cell_output :is(img, svg)")) {
    picture.tabIndex = 0;
    picture.addEventListener("click", () => enlarge(picture));
    picture.addEventListener("keyup", (event) => event.key === " " && enlarge(picture));
  }
  layOut();
  await window.MathJax?.startup?.promise;
  await document.fonts.ready;
  layOut();
  revealTarget();
  document.documentElement.dataset.ready = "";
});

let waiting;
function layOutSoon() {
  cancelAnimationFrame(waiting);
  waiting = requestAnimationFrame(layOut);
}
addEventListener("resize", layOutSoon);
addEventListener("hashchange", revealTarget);
document.addEventListener("toggle", layOutSoon, true);
