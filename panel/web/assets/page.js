// The state and the events that the parts of the page share.

import { API, messageOf } from "./api.js";
import { byId, setText } from "./dom.js";
import { Settings } from "./settings.js";

/** @import { Entity, Mark, Recording, Update, World } from "./types.js" */

/**
 * @typedef {object} Events
 * @property {Update} update
 * @property {World} world the world's description arrived or changed
 * @property {void} leave the displayed world has gone, or another was picked
 * @property {void} hasWorldChanged Page.hasWorld changed
 * @property {void} disconnected the connection is lost
 * @property {void} refresh the open tab should reload its data
 * @property {void} hurry something changed that the server should hear of now
 * @property {void} fly move the camera to the selected entity
 * @property {Place} seek go to a recorded moment
 * @property {Mark | undefined} divergence where two recordings first differ, or undefined when that is cleared
 * @property {Entity[]} matches the search results to mark in the view
 */

/**
 * @typedef {object} Place
 * @property {string} tick
 * @property {number} [run] the default is the displayed run
 * @property {number} [step] how many of the tick's moments have passed; the default is its end
 */

const TOAST_MS = 6000;
const DEFAULT_SHARE_PERCENT = 2;

export class Page {
  settings = new Settings();
  api = new API(() => String(this.#sharePercent()));
  /** @type {World | undefined} */
  world;
  /** Whether the server has the world that was picked, even if that world does not answer. */
  hasWorld = false;
  /** Whether the simulation is answering, or its recording is. */
  live = false;
  /** The displayed tick. */
  tick = "";
  /** Identifies the displayed moment if the world is paused, ended or in the past. It is empty while the world runs. */
  moment = "";
  /** @type {Recording | undefined} */
  recording;
  /** @type {Map<string, ((value: any) => void)[]>} */
  #listeners = new Map();
  #toastTimer = 0;

  /** The displayed run, or empty without a recording. */
  get run() {
    return this.api.past?.run ?? String(this.recording?.runs.at(-1)?.run ?? "");
  }

  /** Returns the percentage of the host's time that the page may take. */
  #sharePercent() {
    const percent = Math.round(Number(this.settings.get("share"))) || DEFAULT_SHARE_PERCENT;
    return Math.min(Math.max(percent, 1), 100);
  }

  /**
   * @template {keyof Events} K
   * @param {K} name
   * @param {(value: Events[K]) => void} listener
   */
  on(name, listener) {
    const earlier = this.#listeners.get(name) ?? [];
    this.#listeners.set(name, [...earlier, listener]);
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
   * Changes the selection. If that gives the Changes tab a new subject, the tab's field filter is cleared.
   * @param {string} id as from idOf, or empty for none
   */
  setSelection(id) {
    const { settings } = this;
    const listsResource = settings.get("changes_of") !== "";
    const isNewSubject = listsResource ? Boolean(id) : id !== settings.get("select");
    if (isNewSubject) {
      settings.set("changes_of", "");
      settings.set("changes_in", "");
    }
    settings.set("select", id);
  }

  /**
   * Lists all the changes of an entity, which need not be alive at the displayed tick.
   * @param {string} id its index and generation, and its UID if that is known
   */
  showHistory(id) {
    this.setSelection(id);
    this.settings.set("changes_in", "");
    this.show("changes");
  }

  /**
   * Runs an action for the user. It asks for an update if the action succeeds, and shows a toast if it fails.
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
 * Returns a lasting ID for an entity. The index alone can pass to a new entity, and a pool reuses the
 * generation too, so the ID also has the UID, if the entity has one.
 * @param {Entity} entity
 */
export function idOf(entity) {
  const handle = `${entity.index}.${entity.generation}`;
  return entity.lacks_uid ? handle : `${handle}:${entity.uid}`;
}

/**
 * Returns an entity's short name: its UID, or else its index and generation.
 * @param {Entity} entity
 */
export function labelOf(entity) {
  return entity.lacks_uid ? `entity ${idOf(entity)}` : `#${entity.uid}`;
}
