// Requests to the routes for media and shaders, whose refusals are reasons in plain text.

/** @param {string} route @param {Record<string, string>} query */
export function apiUrl(route, query = {}) {
  return `/api/${route}?${new URLSearchParams(query)}`;
}

/** Like `fetch`, but it throws unless the reply is a success. @param {string} url @param {RequestInit} [options] */
export async function request(url, options) {
  const reply = await fetch(url, options).catch(() => Promise.reject(new Error("the show did not answer")));
  if (!reply.ok) throw new Error((await reply.text()).trim() || reply.statusText);
  return reply;
}

/** @param {unknown} error */
export function reasonOf(error) {
  return error instanceof Error ? error.message : String(error);
}

/** The last part of a path. @param {string} path */
export function fileName(path) {
  return path.split(/[/\\]/).at(-1) ?? path;
}

/** The stage that plays a shader file. @param {string} file */
export function shaderStage(file) {
  return { effect: /\.wgsl$/i.test(file) ? "wgsl" : "isf", settings: { file } };
}
