// The page's one state, from which every part is drawn.
//
//   the address (settings.js)    what the user wants: the world, the moment, the selection, and all their work
//   the socket (connection.js)   what is on show: that moment, once the server has sent it
//   questions (question.js)      answers about it, each with the moment that it is of
//
// A control changes only the address. A part keeps nothing that it could not draw again, and gives Page.watch a
// function that draws it.

import { API, messageOf } from "./api.js";
import { byId, setText } from "./dom.js";
import { count } from "./format.js";
import { paramsOf } from "./moment.js";
import { askIndex, askSuspects, panicIn } from "./recording.js";
import { Settings } from "./settings.js";

/** @import { Moment, Place } from "./moment.js" */
/** @import { Question } from "./question.js" */
/** @import { Entity, Mark, Selection, StatsRow, Tripwire, Update, World } from "./types.js" */

/**
 * One-off events, which leave nothing in the state.
 * @typedef {object} Events
 * @property {Update} update a message has arrived, with a frame to draw
 * @property {void} hurry something changed that the server should hear of now
 * @property {void} fly move the camera to the selected entity
 */

const TOAST_MS = 8000;
const DEFAULT_SHARE_PERCENT = 2;

export class Page {
  /** @type {Set<() => void>} */
  #watchers = new Set();
  #scheduled = false;
  /** @type {Map<string, ((value: any) => void)[]>} */
  #listeners = new Map();
  #toastTimer = 0;

  settings = new Settings();
  api = new API(() => String(this.#sharePercent()));

  /** @type {Update["state"] | "connecting" | "down"} */
  state = "connecting";
  /** Why the state is "down" or "no_tick", if the server has said. */
  cause = "";
  /** Whether the server's process has stopped answering, though the connection is open. */
  silent = false;
  /** @type {string[]} */
  worlds = [];
  /** @type {World | undefined} */
  world;
  /** Tells the world from one that had its name before a restart. It is empty if there is no world. */
  instance = "";
  /** Whether the world is a recording, with no host. */
  isFile = false;
  paused = false;
  ended = false;
  /** @type {Moment | undefined} the moment on show */
  moment;
  /** @type {{rows: StatsRow[], moment: Moment} | undefined} */
  stats;
  /** @type {(Selection & {valuesMoment?: Moment}) | undefined} */
  selection;
  /** @type {Tripwire[] | undefined} those of the live world, whatever moment is on show */
  tripwires;
  /** Whether the past is being played. */
  playing = false;
  /** @type {Map<string, Question<any>>} the question of each tab that has one */
  questions = new Map();
  /** Returns the search's matches to mark in the view. */
  matches = () => /** @type {Entity[]} */ ([]);
  /** Returns where a comparison has found the runs to part. */
  partings = () => /** @type {(Mark & {run: string})[]} */ ([]);

  index = askIndex(this);
  suspects = askSuspects(this);

  constructor() {
    this.settings.watch([], () => this.changed());
  }

  /** Names the world that answers are about. It is empty if there is none. */
  get source() {
    return this.instance && `${this.api.world} ${this.instance}`;
  }

  /** Whether the server can be asked about the world's recording, even if the host is not calling Tick. */
  get reachable() {
    return this.instance !== "" && this.state !== "down" && !this.silent;
  }

  /** Whether the moment on show can be asked about. */
  get answering() {
    return this.reachable && (this.state === "live" || this.state === "past");
  }

  get recording() {
    return this.index.answer?.recording;
  }

  /** The run on show, or empty without a recording. */
  get run() {
    if (this.moment?.past) return this.moment.run;
    return this.settings.get("run") || String(this.recording?.runs.at(-1)?.run ?? "");
  }

  /** What the recording holds of the run on show. */
  get runInfo() {
    return this.recording?.runs.find(({ run }) => String(run) === this.run);
  }

  /** The parameters with which a route reads the moment on show. */
  get at() {
    return paramsOf(this.moment);
  }

  /** Returns the percentage of the host's time that the page may take. */
  #sharePercent() {
    const percent = Math.round(Number(this.settings.get("share"))) || DEFAULT_SHARE_PERCENT;
    return Math.min(Math.max(percent, 1), 100);
  }

  /**
   * Calls draw soon, and after every change of the state. With inputs, it calls draw only if one of those has
   * changed. It returns a function that ends this.
   * @param {() => void} draw
   * @param {() => unknown[]} [inputs]
   */
  watch(draw, inputs) {
    /** @type {unknown[] | undefined} */
    let last;
    const watcher = () => {
      const now = inputs?.();
      if (now?.every((input, i) => last && Object.is(input, last[i]))) return;
      last = now;
      draw();
    };
    this.#watchers.add(watcher);
    this.changed();
    return () => this.#watchers.delete(watcher);
  }

  /** Draws the page again, once the present batch of changes is complete. */
  changed() {
    if (this.#scheduled) return;
    this.#scheduled = true;
    queueMicrotask(() => {
      this.#scheduled = false;
      for (const watcher of this.#watchers) {
        try {
          watcher();
        } catch (error) {
          reportError(error); // the parts after it must not go on showing an earlier moment
        }
      }
    });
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

  /**
   * Returns the words that follow a moment's tick, such as ", after Move".
   * @param {Moment} moment
   */
  systemOf({ run, tick, step, steps, past }) {
    const info = this.recording?.runs.find((other) => String(other.run) === run);
    const panic = past && (!step || step === steps.length) ? panicIn(info, tick) : undefined;
    if (panic) return panic.system ? `, at the panic in ${panic.system}` : ", at the panic";
    if (past && tick === info?.start && (!step || step === steps.length)) return ", the starting state";
    return step ? `, after ${steps[step - 1] || "a system"}` : "";
  }

  /**
   * Returns text such as "tick 7, after Move". It names the run if that is not the one on show.
   * @param {Moment} moment
   */
  describe(moment) {
    const run = moment.past && moment.run !== this.run ? ` of run ${moment.run}` : "";
    return `tick ${count(moment.tick)}${run}${this.systemOf(moment)}`;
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
   * Goes to a recorded moment, as a step that Back undoes.
   * @param {Place} place
   * @param {() => void} [more] makes further changes in the same step
   */
  go(place, more) {
    this.playing = false;
    this.settings.visit(() => {
      this.setPlace(place);
      more?.();
    });
    this.changed();
  }

  /** @param {Place | undefined} place undefined is the live world, or the moment that a file was opened on */
  setPlace(place) {
    const run = place && (place.run || this.run);
    this.settings.set("step", place?.step ? String(place.step) : "");
    this.settings.set("run", String(run ?? ""));
    this.settings.set("tick", place?.tick ?? "");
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
   * Changes the selection. If that gives the Changes tab a new subject, the chosen field is cleared.
   * @param {string} id as from idOf, or empty for none
   */
  setSelection(id) {
    const { settings } = this;
    settings.visit(() => {
      const listsResource = settings.get("changes_of") !== "";
      const isNewSubject = listsResource ? Boolean(id) : id !== settings.get("select");
      if (isNewSubject) this.setField("", "");
      if (!id) settings.set("follow", false);
      settings.set("select", id);
    });
  }

  /**
   * Chooses the field that Changes lists, and that the inspector or a heat map marks.
   * @param {string} resource a resource's name, or empty for the selected entity
   * @param {string} field a field's path, or empty for all fields
   */
  setField(resource, field) {
    this.settings.set("changes_of", resource);
    this.settings.set("changes_in", field);
  }

  /** @type {Page["setField"]} */
  showChanges(resource, field) {
    this.settings.visit(() => {
      this.setField(resource, field);
      this.show("changes");
    });
  }

  /**
   * Lists all the changes of an entity, which need not be alive at the moment on show.
   * @param {string} id its index and generation, and its UID if that is known
   */
  showHistory(id) {
    this.settings.visit(() => {
      this.setSelection(id);
      this.showChanges("", "");
    });
  }

  /** @param {string} where */
  search(where) {
    const { settings } = this;
    settings.visit(() => {
      if (where !== settings.get("find")) {
        settings.set("first", false);
        settings.set("offset", "");
      }
      settings.set("find", where);
      if (where) this.show("find");
    });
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
 * Returns the name by which an expression means just the entity of an ID, whoever else has had its UID.
 * @param {string} id
 */
export function refOf(id) {
  const [handle, uid] = id.split(":");
  return uid ? `#${uid} (entity ${handle})` : `entity ${handle}`;
}

/**
 * Returns an entity's short name: its UID, or else its index and generation.
 * @param {Entity} entity
 */
export function labelOf(entity) {
  return entity.lacks_uid ? `entity ${idOf(entity)}` : `#${entity.uid}`;
}
