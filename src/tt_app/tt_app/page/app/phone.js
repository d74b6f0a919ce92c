// Opens the app to the network, and shows the link as a QR code.
import { $, element, setText } from "../dom.js";
import { get, post, remove } from "./api.js";

function showNetwork({ url, code, hosts }) {
  $("network-open").hidden = !url;
  $("network-closed").hidden = Boolean(url);
  if (url) {
    $("qr").src = code;
    return setText("network-url", url);
  }
  const buttons = Object.entries(hosts).map(([host, name], index) => element("button", `Open it on ${name} (${host})`, {
    className: index ? "" : "go", onclick: () => post("network", { host }).then(showNetwork),
  }));
  $("hosts").replaceChildren(...buttons.length ? buttons : [element("p", "This computer is on no home or club network.", { className: "note" })]);
}

export const show = () => get("network").then(showNetwork);

$("close-network").onclick = () => remove("network").then(showNetwork);
