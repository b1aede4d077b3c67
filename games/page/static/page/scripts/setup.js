import { byId } from "./dom.js";

/** What the server wrote into the page. @type {Setup} */
export const setup = JSON.parse(byId("setup").textContent);
