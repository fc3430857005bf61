// Requests to the server. Addresses are relative, so they carry the page's token.

async function request(address, options) {
  const response = await fetch(address, options).catch(() => {
    throw Object.assign(new Error("lessonlens does not answer. It may have been closed."), { offline: true });
  });
  if (response.ok) return response.json();
  const { detail } = await response.json().catch(() => ({}));
  const message = typeof detail === "string" ? detail : `lessonlens refused the request (${response.status}).`;
  throw Object.assign(new Error(message), { conflict: response.status === 409, offline: response.status === 403 });
}

export const get = (address, query = {}) => request(`${address}?${new URLSearchParams(query)}`);

export const post = (address, body) =>
  request(address, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
