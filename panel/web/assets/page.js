// The page's one state, from which every part is drawn.
//
//   the address (settings.js)    what the user wants: the world, the moment, the selection, and all their work
//   the socket (connection.js)   what is on show: that moment, once the server has sent it
//   questions (question.js)      answers about it, each with the moment that it is of
//
// A control changes only the address, directly or through navigation.js. A part keeps nothing that it could not draw
// again, and gives Page.watch (store.js) a function that draws it.

import { API, messageOf } from "./api.js";
import { paramsOf } from "./moment.js";
import { Navigation } from "./navigation.js";
import { askIndex, askSuspects } from "./recording.js";
import { Settings } from "./settings.js";
import { Store } from "./store.js";
import { toast } from "./toast.js";

/** @import { Moment } from "./moment.js" */
/** @import { Question } from "./question.js" */
/** @import { Entity, Mark, Selection, StatsRow, Tripwire, Update, World } from "./types.js" */

const DEFAULT_SHARE_PERCENT = 2;

export class Page extends Store {
  settings = new Settings();
  nav = new Navigation(this);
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
    super();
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

  /** @param {string} tab */
  showing(tab) {
    return this.settings.flag("right") && this.settings.get("tab") === tab;
  }

  /**
   * Runs an action for the user. It asks for an update if the action succeeds, and shows a toast if it fails.
   * @param {() => Promise<unknown>} action
   */
  attempt(action) {
    return action().then(
      () => this.emit("hurry"),
      (error) => toast(messageOf(error)),
    );
  }
}
