import { byId } from "./dom.js";

/**
 * What the server wrote into the page: the currencies that ISO 4217 does not give two decimals (the browser's own
 * figures differ for some), and the operator's origins.
 * @type {{decimals: Record<string, number>, origins: string[]}}
 */
export const setup = JSON.parse(byId("setup").textContent);
