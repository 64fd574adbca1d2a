// What the parts of the page share.

import { API, messageOf } from "./api.js";
import { byId, setText } from "./dom.js";
import { Settings } from "./settings.js";

/** @import { Entity, Mark, Recording, Update, World } from "./types.js" */

/**
 * @typedef {object} Events
 * @property {Update} update
 * @property {World} world its description arrived or changed
 * @property {void} leave the world on show has gone, or another was picked
 * @property {void} askable there is a world to ask about, or no longer one
 * @property {void} down the connection is lost
 * @property {void} refresh the open tab is to ask again
 * @property {void} hurry something changed that the server should hear of now
 * @property {void} fly to the selected entity
 * @property {string} seek to a tick of the run on show
 * @property {Mark | undefined} parted where two recordings first differ, or nothing once that is cleared
 * @property {Entity[]} matches
 */

const TOAST_MS = 6000;

export class Page {
  settings = new Settings();
  api = new API(() => String(Math.min(Math.max(Math.round(Number(this.settings.get("share"))) || 2, 1), 100)));
  /** @type {World | undefined} */
  world;
  /** Whether the server has the world that was picked, even if that does not answer. */
  hasWorld = false;
  /** Whether the simulation is answering, or its recording is. */
  live = false;
  /** The tick on show. */
  tick = "";
  /** Names the tick on show if that stands still, and is empty while the world runs. */
  moment = "";
  /** @type {Recording | undefined} */
  recording;
  /** @type {Map<string, ((value: any) => void)[]>} */
  #listeners = new Map();
  #toastTimer = 0;

  /** The run on show, or empty without a recording. */
  get run() {
    return this.api.past?.run ?? String(this.recording?.runs.at(-1)?.run ?? "");
  }

  /**
   * @template {keyof Events} K
   * @param {K} name
   * @param {(value: Events[K]) => void} listener
   */
  on(name, listener) {
    this.#listeners.set(name, [...(this.#listeners.get(name) ?? []), listener]);
  }

  /**
   * @template {keyof Events} K
   * @param {K} name
   * @param {Events[K]} [value]
   */
  emit(name, value) {
    for (const listener of this.#listeners.get(name) ?? []) listener(value);
  }

  /** @param {string} tab */
  showing(tab) {
    return this.settings.flag("right") && this.settings.get("tab") === tab;
  }

  /** @param {string} tab */
  show(tab) {
    this.settings.set("right", true);
    this.settings.set("tab", tab);
  }

  /**
   * Opens an entity in the inspector.
   * @param {Entity} entity
   * @param {boolean} fly whether to move the camera to it
   */
  select(entity, fly) {
    this.setSelection(idOf(entity));
    this.settings.set("right", true);
    if (fly) this.emit("fly");
  }

  /**
   * Changes the selection. The Changes tab turns to it, and drops a field that was chosen for another subject.
   * @param {string} id as from idOf, or empty for none
   */
  setSelection(id) {
    const { settings } = this;
    if (settings.get("changes_of") ? id : id !== settings.get("select")) {
      for (const key of ["changes_of", "changes_in"]) settings.set(key, "");
    }
    settings.set("select", id);
  }

  /**
   * Lists all the changes of an entity, which need not be alive at the tick on show.
   * @param {string} id its index and generation, and its UID if that is known
   */
  showHistory(id) {
    this.setSelection(id);
    this.settings.set("changes_in", "");
    this.show("changes");
  }

  /**
   * Does something that the user asked for, and says so if it fails.
   * @param {() => Promise<unknown>} action
   */
  attempt(action) {
    return action().then(
      () => this.emit("hurry"),
      (error) => this.toast(messageOf(error)),
    );
  }

  /** @param {string} text */
  toast(text) {
    clearTimeout(this.#toastTimer);
    setText(byId("toast"), text);
    this.#toastTimer = window.setTimeout(() => setText(byId("toast"), ""), TOAST_MS);
  }
}

/**
 * Names an entity for good: its index may pass to a newcomer, and a pool reuses the generation too.
 * @param {Entity} entity
 */
export function idOf(entity) {
  return `${entity.index}.${entity.generation}:${entity.uid}`;
}
