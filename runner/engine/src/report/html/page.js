// Filters the lists and shows them a page at a time. Without this, the page shows everything.
"use strict";

const PAGE = 25;

// Before anything is drawn, so that thousands of entries are never laid out.
document.documentElement.classList.add("scripted");

document.addEventListener("DOMContentLoaded", () => {
  const form = document.getElementById("filters");
  if (!form) return;
  const lists = [...document.querySelectorAll(".list")].map((section) => ({
    section,
    more: section.querySelector(".more"),
    entries: [...section.querySelectorAll("[data-outcome]")].map((element) => ({
      element,
      outcome: element.dataset.outcome,
      bots: element.dataset.bots.split(" "),
    })),
    matching: [],
    most: PAGE,
  }));
  const total = lists.reduce((sum, list) => sum + list.entries.length, 0);
  const spelt = (number) => number.toLocaleString("en");

  // A search for a requirement should find the missions that missed it, not those that met it.
  function textOf(entry) {
    entry.text ??= [...entry.element.getElementsByClassName("unsearched")]
      .reduce((text, part) => text.replace(part.textContent, ""), entry.element.textContent)
      .toLowerCase();
    return entry.text;
  }

  function show(list) {
    const shown = new Set(list.matching.slice(0, list.most));
    for (const entry of list.entries) entry.element.classList.toggle("shown", shown.has(entry));
    const left = list.matching.length - shown.size;
    list.section.hidden = shown.size === 0;
    list.section.querySelector(".count").textContent = spelt(list.matching.length);
    list.more.hidden = left === 0;
    list.more.textContent = `Show more (${spelt(left)} left)`;
  }

  function filter() {
    const chosen = new FormData(form);
    const outcomes = chosen.getAll("outcome");
    const bot = chosen.get("bot");
    const words = chosen.get("words").toLowerCase().split(/\s+/).filter(Boolean);
    const matches = (entry) =>
      (outcomes.length === 0 || outcomes.includes(entry.outcome)) &&
      (!bot || entry.bots.includes(bot)) &&
      words.every((word) => textOf(entry).includes(word));
    let count = 0;
    for (const list of lists) {
      list.matching = list.entries.filter(matches);
      list.most = PAGE;
      count += list.matching.length;
      show(list);
    }
    const isFiltered = Boolean(outcomes.length || bot || words.length);
    for (const section of document.querySelectorAll(".whole")) section.hidden = isFiltered;
    form.querySelector("[type=reset]").hidden = !isFiltered;
    form.querySelector("[role=status]").textContent = isFiltered
      ? `${spelt(count)} of ${spelt(total)} match`
      : "";
  }

  function clear() {
    form.reset();
    filter();
  }

  // A link may lead to something that is closed, filtered out or on a later page.
  function reveal(hash) {
    const target = hash && document.getElementById(hash.slice(1));
    if (!target) return;
    if (target.closest("[hidden]")) clear();
    if (target.matches(".entry")) {
      target.classList.add("shown");
      target.open = true;
      target.querySelector("summary").focus({ preventScroll: true });
    }
    target.scrollIntoView();
  }

  for (const list of lists) {
    list.more.addEventListener("click", () => {
      const next = list.matching[list.most];
      list.most *= 4;
      show(list);
      next.element.querySelector("summary").focus();
    });
  }
  form.addEventListener("input", filter);
  form.addEventListener("submit", (event) => event.preventDefault());
  form.querySelector("[type=reset]").addEventListener("click", () => {
    clear();
    form.elements.words.focus();
  });
  document.addEventListener("click", (event) => {
    reveal(event.target.closest("a")?.getAttribute("href"));
  });
  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.target === form.elements.words) return;
    event.preventDefault();
    form.elements.words.focus();
  });
  addEventListener("hashchange", () => reveal(location.hash));
  filter();
  reveal(location.hash);
});
