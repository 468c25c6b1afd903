// A button that takes a file, chosen or dropped on it, and sends it to shell/inbox.py.

import { make } from "./dom.js";

const INBOX = new URL("../lrcore-inbox", import.meta.url);

async function send(file, { key, tab, slot, most }) {
  if (file.size > most) throw new Error(`it is over the limit of ${most / 2 ** 20} MB`);
  const headers = Object.entries({ key, tab, slot, name: file.name }).map(([name, value]) => [
    `lrcore-${name}`,
    encodeURIComponent(value),
  ]);
  const answer = await fetch(INBOX, { method: "POST", headers, body: file }).catch(() => null);
  if (!answer?.ok) throw new Error("it did not reach the server");
}

export function mount({ data, parentElement, setTriggerValue }) {
  if (!parentElement.querySelector(".lr-upload")) {
    const picker = make("input", { type: "file" });
    const label = make("label", {}, make("span", {}, data.label), picker);
    const status = make("span", { role: "alert" });
    parentElement.append(make("div", { className: "lr-upload" }, label, status));
  }
  const picker = parentElement.querySelector("input");
  const status = parentElement.querySelector("[role=alert]");
  picker.onchange = async () => {
    const [file] = picker.files;
    if (!file) return;
    status.textContent = "Sending…";
    try {
      await send(file, data);
      status.textContent = "";
      setTriggerValue("sent", true);
    } catch (error) {
      status.textContent = `${file.name} was not taken: ${error.message}.`;
    }
    picker.value = ""; // so that the same file can be chosen again
  };
}
