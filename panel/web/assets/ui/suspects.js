// What broke the usual in a recording, best first.

import { byId, el, setOptions, setText } from "../dom.js";
import { count, plural, sentence, shortener } from "../format.js";
import { followLead, isAtLead } from "./lead.js";
import { link, remark } from "./links.js";
import { sourceLines } from "./statements.js";

/** @import { Page } from "../page.js" */
/** @import { Lead, Suspect } from "../types.js" */

/** @param {Page} page */
export function mountSuspects(page) {
  const { settings, suspects: question } = page;
  const against = byId("against", HTMLSelectElement);
  /** @type {{suspect: Suspect, element: HTMLElement}[]} */
  let cards = [];

  byId("suspects-ask").onclick = () => {
    settings.set("suspects", true);
    question.reload();
  };
  byId("suspects-stop").onclick = () => settings.set("suspects", "0");
  against.onchange = () => settings.set("against", against.value);

  page.watch(
    () => {
      const answer = question.answer?.suspects;
      cards = (answer?.suspects ?? []).map((suspect, i) => ({ suspect, element: card(page, suspect, i + 1) }));
      byId("suspects").replaceChildren(...cards.map(({ element }) => element));
      const unlisted = answer?.unlisted
        ? `${plural(answer.unlisted, "weaker one is", "weaker ones are")} not listed`
        : "";
      const notes = [unlisted, answer?.source_warning, answer?.left_out];
      byId("suspects-notes").replaceChildren(...notes.map((note) => remark(sentence(note ?? ""))));
    },
    () => [question.answer],
  );
  page.watch(() => {
    if (!page.showing("suspects")) return;
    for (const { suspect, element } of cards) {
      const isNow = isAtLead(page, suspect);
      // The inspector, which opens below, may have pushed it out of sight.
      if (isNow && !element.classList.contains("now") && settings.get("lead")) {
        element.scrollIntoView({ block: "nearest" });
      }
      element.classList.toggle("now", isNow);
    }
    const { answer, pending } = question;
    byId("suspects-tools").hidden = !page.recording;
    byId("suspects-help").hidden = Boolean(page.recording) || !page.index.answer;
    setText(byId("suspects-status"), statusOf(page));
    byId("suspects-stop").hidden = !pending;
    byId("suspects-ask").hidden = pending || (page.isFile && answer !== undefined);
    setText(byId("suspects-ask"), answer ? "Look again" : "Look for suspects");

    const shorten = shortener(page.worlds);
    const others = page.worlds.filter((name) => name !== page.api.world);
    /** @type {[string, string][]} */
    const options = others.map((name) => [name, `against ${shorten(name)}`]);
    setOptions(against, [["", "from this run alone"], ...options], settings.get("against"));
    against.hidden = !others.length;
  });
}

/** @param {Page} page */
function statusOf({ suspects: { answer, pending } }) {
  if (pending) return "Looking for suspects. The rest of the page works meanwhile.";
  if (!answer) return "Suspects are what broke the habits of the run.";
  const { length } = answer.suspects.suspects;
  if (!length) return "Nothing broke the habits of the run.";
  return `${plural(length, "suspect")}${length > 1 ? ", best first" : ""}. These are leads, not verdicts.`;
}

/** @param {Lead} lead */
function titleOf({ tick, run, system }) {
  return `tick ${count(tick)}${run ? ` of run ${run}` : ""}${system ? `, ${system}` : ""}`;
}

/**
 * @param {Page} page
 * @param {Suspect} suspect
 * @param {number} rank
 */
function card(page, suspect, rank) {
  const heading = el(
    "button",
    { className: "heading", title: "Go to this moment, and plot the field" },
    el("i", {}, String(rank)),
    el("b", {}, titleOf(suspect)),
    el("span", { className: "faint" }, suspect.weak ? `${suspect.rule}, weak` : suspect.rule),
  );
  const symptoms = (suspect.symptoms ?? []).map((lead) => {
    const go = link(titleOf(lead), "Go to this moment", () => followLead(page, lead));
    return el("p", { className: "then" }, "then ", go, `: ${lead.text}`);
  });
  if (suspect.other_symptoms) {
    symptoms.splice(1, 0, el("p", { className: "then" }, `then ${count(suspect.other_symptoms)} more`));
  }
  const search = link(suspect.search, "List what matches at this moment", () =>
    page.settings.visit(() => {
      followLead(page, suspect);
      page.nav.search(suspect.search);
    }),
  );
  const element = el(
    "li",
    { className: "suspect" },
    heading,
    el("p", {}, suspect.text),
    ...(suspect.also ?? []).map(({ text }) => el("p", { className: "also" }, text)),
    suspect.statements ? sourceLines(suspect.statements) : "",
    ...symptoms,
    suspect.search ? el("p", { className: "then" }, "search ", el("code", {}, search)) : "",
  );
  element.onclick = ({ target }) => {
    const control = target instanceof Element && target.closest("button, summary");
    const isSelectingText = !control && !getSelection()?.isCollapsed;
    if (control ? control === heading : !isSelectingText) followLead(page, suspect);
  };
  return element;
}
