// Filtering, keyboard movement and syntax colour. The page is complete without this script.
"use strict";

const findings = [...document.querySelectorAll("article.finding")];
const toggles = [...document.querySelectorAll("header button")];
const search = document.getElementById("search");
const linkTo = new Map([...document.querySelectorAll("nav a")].map((a) => [a.hash.slice(1), a]));
const isOn = (toggle) => toggle.getAttribute("aria-pressed") === "true";

function applyFilters() {
  const groups = new Set(toggles.filter(isOn).map((toggle) => toggle.dataset.group));
  const words = search.value.toLowerCase().split(/\s+/);
  for (const finding of findings) {
    const text = finding.textContent.toLowerCase();
    finding.hidden = !groups.has(finding.dataset.group) || !words.every((w) => text.includes(w));
    linkTo.get(finding.id).hidden = finding.hidden;
  }
  for (const file of document.querySelectorAll(".file")) {
    file.hidden = !file.querySelector(":scope > :is(a, article):not([hidden])");
  }
}

function moveBy(offset) {
  const shown = findings.filter((finding) => !finding.hidden);
  const next = shown[shown.findIndex((finding) => "#" + finding.id === location.hash) + offset];
  if (next) location.hash = next.id;
}

function markCurrent() {
  for (const [id, link] of linkTo) link.classList.toggle("current", "#" + id === location.hash);
}

const token = new RegExp(
  [
    String.raw`(?<comment>\/\/.*|(?<=^|\s)# .*|^\s*\.loc\s.*|\bloc\(.*\)$)`,
    String.raw`(?<string>"(?:[^"\\]|\\.)*")`,
    String.raw`(?<value>%[\w.#]+)`,
    String.raw`(?<keyword>\b(?:if|else|for|while|return|def|const|asm|volatile|void|__\w+__)\b)`,
    String.raw`(?<literal>(?<![\w.])\d[\w.]*)`,
  ].join("|"),
  "g",
);

function colour(code) {
  const walker = document.createTreeWalker(code, NodeFilter.SHOW_TEXT);
  const nodes = [];
  while (walker.nextNode()) nodes.push(walker.currentNode);
  for (const node of nodes) {
    const parts = [];
    let end = 0;
    for (const match of node.data.matchAll(token)) {
      const span = document.createElement("span");
      span.className = Object.keys(match.groups).find((kind) => match.groups[kind]);
      span.textContent = match[0];
      parts.push(node.data.slice(end, match.index), span);
      end = match.index + match[0].length;
    }
    node.replaceWith(...parts, node.data.slice(end));
  }
}

// A report may hold thousands of findings, so each is coloured when it first comes into view.
const watcher = new IntersectionObserver((entries) => {
  for (const { target } of entries.filter((entry) => entry.isIntersecting)) {
    target.querySelectorAll(".row code").forEach(colour);
    watcher.unobserve(target);
  }
});
findings.forEach((finding) => watcher.observe(finding));

for (const toggle of toggles) {
  toggle.addEventListener("click", () => {
    toggle.setAttribute("aria-pressed", String(!isOn(toggle)));
    applyFilters();
  });
}
search.addEventListener("input", applyFilters);
window.addEventListener("hashchange", markCurrent);
document.addEventListener("keydown", (event) => {
  if (event.target === search || event.ctrlKey || event.metaKey || event.altKey) return;
  if (event.key === "j") moveBy(1);
  if (event.key === "k") moveBy(-1);
  if (event.key === "/") {
    event.preventDefault();
    search.focus();
  }
});
applyFilters();
markCurrent();
