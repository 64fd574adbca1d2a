// Offers completions for the word being typed, in every input that uses the "names" list.

import { byId } from "../dom.js";

/** @import { Page } from "../page.js" */

const MAX_OFFERS = 30;

/** @param {Page} page */
export function mountCompletion(page) {
  /** @type {Map<string, Promise<string[]>>} */
  const properties = new Map();
  page.watch(
    () => properties.clear(),
    () => [page.world],
  );

  /** @param {string} word */
  const namesFor = async (word) => {
    const fragments = page.world?.fragments ?? [];
    const fragment = fragments.find((name) => word.startsWith(`${name.toLowerCase()}.`));
    if (!fragment) return fragments;
    const list =
      properties.get(fragment) ?? page.api.call("names", { fragment, ...page.at }).then((answer) => answer.names);
    properties.set(fragment, list);
    return list.then(
      (/** @type {string[]} */ names) => names.map((name) => `${fragment}.${name}`),
      () => {
        properties.delete(fragment);
        return [];
      },
    );
  };

  for (const input of document.querySelectorAll("input")) {
    if (input.list !== byId("names")) continue;
    input.addEventListener("input", async () => {
      const text = input.value;
      const lastWord = /[\p{L}_][\p{L}\p{N}_.]*$/u.exec(text)?.[0] ?? "";
      const word = lastWord.toLowerCase();
      const names = word ? await namesFor(word) : [];
      if (input.value !== text) return; // the user has typed more meanwhile
      const offers = names.filter((name) => name.length > word.length && name.toLowerCase().startsWith(word));
      const before = text.slice(0, text.length - word.length);
      const options = offers.slice(0, MAX_OFFERS).map((name) => new Option("", before + name));
      byId("names").replaceChildren(...options);
    });
  }
}
