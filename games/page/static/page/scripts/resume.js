// When the operator's page reloads, its frame opens the spent link again. The tab that spent it goes back to its table.

import { recall } from "./memory.js";

const mark = document.querySelector("main")?.dataset.launch;
const address = mark && recall(`launch:${mark}`);
if (address) location.replace(address);
