// The user's moves: to a tab, a moment, an entity, a field or a search. Each changes the address.

import { idOf } from "./names.js";

/** @import { Place } from "./moment.js" */
/** @import { Page } from "./page.js" */
/** @import { Entity } from "./types.js" */

export class Navigation {
  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.settings = page.settings;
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
    this.page.playing = false;
    this.settings.visit(() => {
      this.setPlace(place);
      more?.();
    });
    this.page.changed();
  }

  /** @param {Place | undefined} place undefined is the live world, or the moment that a file was opened on */
  setPlace(place) {
    const run = place && (place.run || this.page.run);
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
    if (fly) this.page.emit("fly");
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

  /** @type {Navigation["setField"]} */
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
}
