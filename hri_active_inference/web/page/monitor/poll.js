const PATIENCE_MS = 3000;
const RETRY_MS = 1000;

/**
 * Asks for one JSON view again and again. `show` gets null while there is no answer.
 * @param {string} address
 * @param {number} periodMs
 * @param {(view: any) => unknown} show
 */
export async function poll(address, periodMs, show) {
  const view = await fetch(address, { signal: AbortSignal.timeout(PATIENCE_MS) })
    .then((response) => response.json())
    .catch(() => null);
  try {
    await show(view);
  } finally {
    setTimeout(() => poll(address, periodMs, show), view ? periodMs : RETRY_MS);
  }
}
