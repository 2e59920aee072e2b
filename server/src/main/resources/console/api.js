// Calls the node that served the page.

const TIMEOUT_MILLIS = 15000;

export const token = {
  get: () => sessionStorage.getItem('token'),
  set: value => sessionStorage.setItem('token', value),
  forget: () => sessionStorage.removeItem('token'),
};

/** A failure has the problem's code. A write has no time limit, since closing a season can take long. */
export async function request(method, path, values = {}) {
  const inQuery = method === 'GET' || method === 'DELETE';
  const response = await fetch(inQuery ? `${path}?${new URLSearchParams(values)}` : path, {
    method,
    headers: token.get() ? {Authorization: `Bearer ${token.get()}`} : {},
    body: inQuery ? null : JSON.stringify(values),
    signal: method === 'GET' ? AbortSignal.timeout(TIMEOUT_MILLIS) : null,
  });
  if (!response.ok) {
    const problem = await response.json();
    throw Object.assign(new Error(problem.detail), {code: problem.code});
  }
  return response;
}

export const get = async (path, values) => (await request('GET', path, values)).json();

export const boardPath = name => `v1/boards/${encodeURIComponent(name)}`;

/** Returns null for a failure with this code. */
export const unless = (code, answer) => answer.catch(failure => {
  if (failure.code !== code) throw failure;
  return null;
});
