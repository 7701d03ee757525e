// Errors, notices and the log: their first lines over the picture, and the sheet that shows them whole.

import { set, state, watch } from "./connection.js";
import { button, byId, create, div } from "./dom.js";
import { openSheet } from "./sheet.js";
import { pastMessages, showMessage } from "./toasts.js";

/** @param {string[]} texts @param {string} className */
function lines(texts, className) {
  return texts.map((text) => create("p", { className }, text));
}

/** Shows each line that the log gains while the page is open. */
function followLog() {
  let [run, lastId] = [state.run, Math.max(-1, ...state.log.map(({ id }) => id))];
  pastMessages.push(...state.log);
  watch(byId("toasts"), ["log"], () => {
    const hasRestarted = run !== state.run;
    if (hasRestarted) [run, lastId] = [state.run, -1];
    for (const { id, text, is_bad } of state.log.filter(({ id }) => id > lastId)) {
      lastId = id;
      // The grid shows a change of scene, and the picture should be clear to see it.
      const isShown = /^Scene /.test(text) || [...state.errors, ...state.notices].some((line) => line.startsWith(text));
      if (hasRestarted && !is_bad) pastMessages.push({ text, is_bad });
      else if (!isShown) showMessage(text, is_bad);
    }
  });
}

function openMessages() {
  const [current, past] = [div("stack"), div("stack")];
  const dismiss = button("Dismiss", () => set("/notices/dismiss"));
  watch(current, ["errors", "notices"], () => {
    current.replaceChildren(...lines(state.errors, "error"), ...lines(state.notices, "notice"));
    if (state.notices.length > 0) current.append(dismiss);
    if (!current.hasChildNodes()) current.append(create("p", {}, "Nothing is wrong."));
  });
  const drawPast = () =>
    past.replaceChildren(
      ...pastMessages.toReversed().flatMap(({ text, is_bad }) => lines([text], is_bad ? "error" : "")),
    );
  drawPast();
  byId("toasts").addEventListener("toast", drawPast);
  const body = div("stack messages", current, create("h3", {}, "Lately"), past);
  void openSheet("Messages", body, { closesWithScene: false }).then(() =>
    byId("toasts").removeEventListener("toast", drawPast),
  );
}

/** The button that opens the messages. It counts the errors and notices. */
export function messagesButton() {
  followLog();
  const element = Object.assign(button("", openMessages, "Messages"), { id: "messages" });
  return watch(element, ["errors", "notices"], () => {
    const { errors, notices } = state;
    const [count, kind] = errors.length > 0 ? [errors.length, "error"] : [notices.length, "notice"];
    element.textContent = count === 0 ? "Log" : `${count} ${kind}${count === 1 ? "" : "s"}`;
    element.className = count === 0 ? "" : kind;
    byId("errors").replaceChildren(
      ...lines(errors.slice(0, 1), "toast error"),
      ...lines(notices.slice(-1), "toast notice"),
    );
  });
}
