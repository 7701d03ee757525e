// The text field of the shader editor. Importing this module loads CodeMirror.

import * as cm from "../vendor/codemirror.js";

/** @import { Mistake } from "../messages.js" */

const wordSet = (/** @type {string} */ words) => Object.fromEntries(words.split(" ").map((word) => [word, true]));
const vectors = ["2", "3", "4"].flatMap((size) => ["", "f", "i", "u"].map((type) => `vec${size}${type}`));
const WGSL = cm.clike({
  name: "wgsl",
  keywords: wordSet(
    "alias break case const continue continuing default discard else fn for if let loop return struct switch var while",
  ),
  blockKeywords: wordSet("else for if loop struct switch while"),
  types: wordSet(`bool f32 i32 u32 array atomic ptr mat2x2f mat3x3f mat4x4f texture_2d Vertex ${vectors.join(" ")}`),
  atoms: wordSet("true false PI TAU params canvas"),
  indentStatements: false,
});

const colours = cm.HighlightStyle.define([
  { tag: cm.tags.comment, color: "var(--dim)" },
  { tag: cm.tags.keyword, color: "#c4b8ff" },
  { tag: cm.tags.typeName, color: "var(--accent)" },
  { tag: [cm.tags.number, cm.tags.atom, cm.tags.string], color: "var(--signal)" },
  { tag: [cm.tags.definition(cm.tags.variableName), cm.tags.standard(cm.tags.variableName)], color: "#8ec7ff" },
]);

const theme = cm.EditorView.theme(
  {
    "&": { height: "100%", background: "var(--background)", userSelect: "text", "-webkit-user-select": "text" },
    "&.cm-focused": { outline: "none" },
    ".cm-scroller": { fontFamily: "ui-monospace, Menlo, Consolas, monospace", overscrollBehavior: "contain" },
    ".cm-gutters": { color: "var(--dim)", background: "var(--background)", border: "none" },
    ".cm-activeLine": { background: "#ffffff0a" },
    "&.cm-focused > .cm-scroller > .cm-selectionLayer .cm-selectionBackground": { background: "var(--fill)" },
    ".cm-lintRange-error": { backgroundColor: "#ff6b7333" },
    ".cm-panels, .cm-tooltip": { color: "var(--text)", background: "var(--raised)", fontFamily: "system-ui" },
    ".cm-button, .cm-textfield": { height: "40px", border: "0", borderRadius: "8px", fontSize: "inherit" },
    ".cm-button": { padding: "0 10px", background: "var(--line)" },
    ".cm-textfield": { background: "var(--background)" },
    ".cm-panel.cm-search": { paddingRight: "40px" },
    ".cm-panel.cm-search [name=close]": { width: "40px", height: "40px", color: "inherit" },
    ".cm-search label, .cm-search [name=select]": { display: "none" },
  },
  { dark: true },
);

/**
 * What to underline: the word at the mistake's column, or else the one that its message quotes, or else the line.
 * @param {string} text The line's. @param {Mistake} mistake
 */
function spanIn(text, { column, message }) {
  const quoted = message.match(/['`](\w+)['`]/)?.[1];
  const start = column ? [...text].slice(0, column - 1).join("").length : quoted ? text.search(`\\b${quoted}\\b`) : -1;
  if (start < 0 || start >= text.length) return [text.length - text.trimStart().length, text.length];
  return [start, start + (text.slice(start).match(/^[\w.]+/)?.[0].length ?? 1)];
}

/**
 * Fills `host` with a field for code.
 * @param {HTMLElement} host @param {{ text: string, isWgsl: boolean, onChange: (text: string) => void }} options
 */
export function codeField(host, { text, isWgsl, onChange }) {
  // In a shadow root CodeMirror adds its styles without a <style>, which the page's security policy forbids.
  const root = host.attachShadow({ mode: "open" });
  const keys = [...cm.closeBracketsKeymap, ...cm.defaultKeymap, ...cm.historyKeymap, ...cm.searchKeymap];
  const extensions = [
    cm.lineNumbers(),
    cm.lintGutter(),
    cm.history(),
    cm.drawSelection(),
    cm.highlightActiveLine(),
    cm.bracketMatching(),
    cm.closeBrackets(),
    cm.indentOnInput(),
    cm.indentUnit.of("    "),
    cm.search({ top: true }),
    cm.autocompletion({ override: [cm.completeAnyWord], activateOnTyping: false, icons: false }),
    cm.keymap.of([...keys, cm.indentWithTab, { key: "Mod-s", run: () => true }]),
    cm.StreamLanguage.define(isWgsl ? WGSL : cm.shader),
    cm.syntaxHighlighting(colours),
    cm.EditorView.lineWrapping,
    cm.EditorView.contentAttributes.of({ "aria-label": "Shader code" }),
    cm.EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange(state.doc.toString())),
    // A dropped file is for the page.
    cm.EditorView.domEventHandlers({ drop: ({ dataTransfer }) => Boolean(dataTransfer?.files.length) }),
    theme,
  ];
  const view = new cm.EditorView({ root, parent: root, doc: text, extensions });
  // The page's own keys, such as its undo, would take the shadow root for something other than a text field.
  host.addEventListener("keydown", (event) => event.stopPropagation());

  /** @param {Mistake} mistake */
  const rangeOf = (mistake) => {
    const line = view.state.doc.line(Math.min(mistake.line || 1, view.state.doc.lines));
    return spanIn(line.text, mistake).map((offset) => line.from + offset);
  };
  return {
    undo: () => cm.undo(view),
    redo: () => cm.redo(view),
    find: () => cm.openSearchPanel(view),
    destroy: () => view.destroy(),
    /** @param {string} typed */
    type(typed) {
      view.dispatch(view.state.replaceSelection(typed), { scrollIntoView: true, userEvent: "input.type" });
      view.focus();
    },
    /** Replaces the text in a step of its own, which can be undone. @param {string} insert */
    replace(insert) {
      const [changes, anchor] = [{ from: 0, to: view.state.doc.length, insert }, view.state.selection.main.head];
      const selection = { anchor: Math.min(anchor, insert.length) };
      view.dispatch({ changes, selection, annotations: cm.isolateHistory.of("full") });
    },
    /** @param {Mistake | null} mistake */
    mark(mistake) {
      const [from, to] = mistake ? rangeOf(mistake) : [];
      const marks = mistake?.line
        ? [{ from, to, severity: /** @type {const} */ ("error"), message: mistake.message }]
        : [];
      view.dispatch(cm.setDiagnostics(view.state, marks));
    },
    /** @param {Mistake} mistake */
    goTo(mistake) {
      const [anchor] = rangeOf(mistake);
      view.dispatch({ selection: { anchor }, effects: cm.EditorView.scrollIntoView(anchor, { y: "center" }) });
      view.focus();
    },
  };
}
