// Requests to the app. One that fails throws a `Problem`, whose words the notice shows unless someone catches it.
export class Problem extends Error {}

export async function request(method, path, body, signal) {
  let response, answer;
  try {
    response = await fetch(`api/${path}`, { method, signal, body: body instanceof Blob ? body : JSON.stringify(body) });
    answer = await response.text();
  } catch {
    throw new Problem("the app is not answering: is it still running?");
  }
  if (!response.headers.get("Content-Type").includes("json")) throw new Problem(answer);
  if (!response.ok) throw new Problem(JSON.parse(answer).error);
  return JSON.parse(answer);
}

export const get = (path) => request("GET", path);
export const post = (path, body = {}) => request("POST", path, body);
export const remove = (path) => request("DELETE", path);
