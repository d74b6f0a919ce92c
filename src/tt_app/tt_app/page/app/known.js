// The library's listing. Fetching it also offers its players' names in every name field.
import { $ } from "../dom.js";
import { get } from "./api.js";

export async function listLibrary() {
  const library = await get("library");
  $("known-players").replaceChildren(...library.players.map((name) => new Option(name)));
  return library;
}
