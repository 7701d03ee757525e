// Puts the page together once the show has said what it is made of.

import { buildChains } from "./chains.js";
import { buildDock } from "./dock.js";
import { button, part } from "./dom.js";
import { preview } from "./preview.js";
import { crossfader, sceneGrid } from "./scenes.js";
import { buildSetup } from "./setup.js";
import { connect } from "./connection.js";
import { buildStatus } from "./status-bar.js";

function buildOnce() {
  buildStatus();
  buildSetup();
  part("picture").append(preview());
  part("play").append(crossfader(), sceneGrid());
  for (const [tab, label] of Object.entries({ play: "Scenes", chains: "Chains", setup: "Sound and tempo" })) {
    const element = button(label, () => {
      document.body.dataset.tab = tab;
      /** @type {HTMLDialogElement} */ (part("sheet")).close();
    });
    element.dataset.tab = tab;
    part("tabs").append(element);
  }
}

// The token is in a cookie now, and need not show in the address bar.
history.replaceState(null, "", "/");
connect(() => {
  if (!part("top").hasChildNodes()) buildOnce();
  buildDock();
  buildChains();
});
