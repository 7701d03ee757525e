// The text that is being typed for one shader file. The show checks each version, and writes only a good one to the
// file. Until then the text is kept in the browser's storage.

import { apiUrl, reasonOf, request } from "./media-requests.js";

/** @import { Mistake, ShaderOutcome, ShaderText } from "../messages.js" */

const TYPING_PAUSE_MS = 300;
const RETRY_MS = 3000;

/** Each lasts as long as the page, so that closing the editor does not stop a save. @type {Map<string, ShaderDraft>} */
const drafts = new Map();

addEventListener("beforeunload", (event) => {
  if ([...drafts.values()].some(({ isStored }) => !isStored)) event.preventDefault();
});

export class ShaderDraft {
  /** What is wrong with the text that was last checked. @type {Mistake | null} */
  mistake = null;
  /** The file's text, if another program has changed it while this text was unsaved. @type {string | null} */
  conflict = null;
  /** Why the last request failed. */
  failure = "";
  /** Whether the text has changed since it was last checked. */
  isPending = false;
  /** Whether the text would outlast the page. */
  isStored = true;
  /** Called after any of these, or `text`, has changed. It is set while the editor is open. @type {(() => void) | null} */
  onChange = null;
  /** @type {AbortController | null} */
  #checking = null;
  /** The texts that the file may hold although no reply has said so. @type {Set<string>} */
  #unanswered = new Set();
  #timer = 0;

  /** Throws if the file cannot be read. @param {string} path */
  static async open(path) {
    /** @type {ShaderText} */
    const read = await (await request(apiUrl("shader", { path }))).json();
    const draft = drafts.get(read.file) ?? new ShaderDraft(read);
    drafts.set(read.file, draft);
    if (draft.text === draft.base && !draft.#checking) draft.text = draft.base = read.text;
    draft.#checkAfter(0);
    return draft;
  }

  /** @param {ShaderText} read */
  constructor({ file, text }) {
    this.file = file;
    /** What the file held when this page last read or wrote it. */
    this.base = text;
    this.text = text;
    try {
      [this.base, this.text] = JSON.parse(localStorage.getItem(`shader ${file}`) ?? "");
    } catch {
      // There is no unsaved text.
    }
  }

  /** @param {string} text */
  change(text) {
    if (text === this.text) return;
    this.text = text;
    this.#store();
    this.#checkAfter(TYPING_PAUSE_MS);
  }

  /** Ends a conflict. @param {boolean} keepsOwn Whether this text replaces the file's, and not the reverse. */
  settle(keepsOwn) {
    [this.base, this.conflict] = [this.conflict ?? this.base, null];
    if (!keepsOwn) this.text = this.base;
    this.#store();
    this.#checkAfter(0);
  }

  /** Takes over a change that another program has made, unless there is unsaved text. */
  async refresh() {
    const { base } = this;
    const reply = await request(apiUrl("shader", { path: this.file })).catch(() => null);
    const text = (await reply?.json())?.text ?? base;
    if (text === base || this.#checking || this.base !== base) return;
    if (this.text === base) this.text = this.base = text;
    this.#checkAfter(0);
  }

  #store() {
    try {
      if (this.text === this.base) localStorage.removeItem(`shader ${this.file}`);
      else localStorage.setItem(`shader ${this.file}`, JSON.stringify([this.base, this.text]));
      this.isStored = true;
    } catch {
      this.isStored = this.text === this.base;
    }
  }

  /** @param {number} delay */
  #checkAfter(delay) {
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => this.#check(), delay);
    this.isPending = true;
    this.onChange?.();
  }

  /** It takes the place of a check that is still running, which a loop that never ends could hold up. */
  async #check() {
    this.#checking?.abort();
    const { signal } = (this.#checking = new AbortController());
    const { file, base, text } = this;
    const [headers, body] = [{ "Content-Type": "application/json" }, JSON.stringify({ path: file, base, text })];
    this.#unanswered.add(text);
    try {
      /** @type {ShaderOutcome} */
      const { mistake, conflict } = await (
        await request("/api/shader", { method: "PUT", headers, body, signal })
      ).json();
      if (conflict !== null && this.#unanswered.has(conflict)) {
        this.base = conflict;
        return this.#checkAfter(0);
      }
      if (!mistake && conflict === null) this.base = text;
      [this.mistake, this.conflict, this.failure] = [mistake, conflict, ""];
      this.#unanswered.clear();
    } catch (error) {
      if (signal.aborted) return;
      this.failure = reasonOf(error);
    }
    [this.#checking, this.isPending] = [null, this.text !== text];
    this.#store();
    if (this.failure && this.onChange) this.#checkAfter(RETRY_MS);
    else this.onChange?.();
  }
}
