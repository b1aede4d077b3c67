import { byId } from "./dom.js";

/**
 * What the server wrote into the page: the currencies that ISO 4217 does not give two decimals (the browser's own
 * figures differ for some), the operator's origins, and the names of its tables by slug.
 * @type {{decimals: Record<string, number>, origins: string[], tables: Record<string, string>}}
 */
export const setup = JSON.parse(byId("setup").textContent);
