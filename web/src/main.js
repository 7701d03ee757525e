// Entry point: builds the page when the first layout arrives, and rebuilds the dock and chains for each later one.

import { banks } from "./banks.js";
import { busPads } from "./bus-pads.js";
import { buildChains } from "./chains.js";
import { connect } from "./connection.js";
import { buildDock } from "./dock.js";
import { button, byId } from "./dom.js";
import { buildPerform } from "./perform.js";
import { preview } from "./preview.js";
import { crossfader, sceneGrid } from "./scenes.js";
import { buildSetup } from "./setup.js";
import { buildStatusBar } from "./status-bar.js";

function buildOnce() {
  buildStatusBar();
  buildPerform();
  buildSetup();
  byId("picture").append(preview(), busPads());
  byId("play").append(crossfader(), sceneGrid(), banks());
  const tabs = { play: "Scenes", chains: "Chains", perform: "Perform", setup: "Sound and tempo" };
  for (const [tab, label] of Object.entries(tabs)) {
    const element = button(label, () => {
      document.body.dataset.tab = tab;
      /** @type {HTMLDialogElement} */ (byId("sheet")).close();
    });
    element.dataset.tab = tab;
    byId("tabs").append(element);
  }
}

// The server has put the token in a cookie, so take it out of the address bar.
history.replaceState(null, "", "/");
connect(() => {
  if (!byId("top").hasChildNodes()) buildOnce();
  buildDock();
  buildChains();
});
