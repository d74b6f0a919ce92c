// Sends videos to the app a piece at a time, so that neither end holds one in memory.
import { Problem, post, remove, request } from "./api.js";
import { tell } from "./notice.js";

const PIECE_BYTES = 8 << 20;
export const sending = new Map(); // by the upload's id: what aborts it

export async function cancelUpload(id) {
  sending.get(id).abort();
  await remove(`uploads/${id}`);
}

async function send(file, { id, received }) {
  const { signal } = sending.get(id);
  try {
    for (let offset = received; offset < file.size; offset += PIECE_BYTES) {
      await request("PUT", `uploads/${id}?offset=${offset}`, file.slice(offset, offset + PIECE_BYTES), signal);
    }
    await post(`uploads/${id}`);
  } catch (error) {
    if (!signal.aborted) throw error;
  }
}

/** Calls `use` with the ids of those that arrived whole. One that fails does not stop the others. */
export async function upload(files, use, { mustBeNew = false } = {}) {
  const [begun, arrived, problems] = [[], [], []];
  const note = (error) => {
    if (!(error instanceof Problem)) throw error;
    problems.push(error.message);
    tell(problems.join("; "));
  };
  for (const file of files) {
    const place = await post(mustBeNew ? "uploads?new" : "uploads", { name: file.name, size: file.size, modified_ms: Math.max(file.lastModified, 0) }).catch(note);
    if (place && !sending.has(place.id)) {
      sending.set(place.id, new AbortController());
      begun.push([file, place]);
    }
  }
  try {
    for (const [file, place] of begun) await send(file, place).then(() => arrived.push(place.id), note);
    const wanted = arrived.filter((id) => !sending.get(id).signal.aborted);
    if (wanted.length) await use(wanted);
  } finally {
    for (const [, { id }] of begun) sending.delete(id);
  }
}

/** Makes the button open the hidden file input. */
export function pickWith(button, input, onFiles) {
  button.onclick = () => input.click();
  input.onchange = () => {
    const files = [...input.files];
    input.value = "";
    return onFiles(files);
  };
}

addEventListener("beforeunload", (event) => sending.size && event.preventDefault());
