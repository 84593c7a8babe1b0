// Serves a folder of the built page on loopback. Usage: node serve.js FOLDER [PORT]

import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { basename, extname, join } from "node:path";
import { fileURLToPath } from "node:url";

/** @type {Record<string, string>} */
const TYPES = { ".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".json": "application/json", ".wasm": "application/wasm" };

/**
 * @param {string} folder It has no folders in it.
 * @param {number} port 0 takes any that is free.
 */
export async function serve(folder, port) {
  const server = createServer(async (request, response) => {
    const name = basename((request.url ?? "").split("?")[0]) || "index.html";
    const body = await readFile(join(folder, name)).catch(() => undefined);
    response.writeHead(body ? 200 : 404, { "Content-Type": TYPES[extname(name)] ?? "text/plain" }).end(body);
  });
  await once(server.listen(port, "127.0.0.1"), "listening");
  const address = /** @type {import("node:net").AddressInfo} */ (server.address());
  return { server, url: `http://127.0.0.1:${address.port}/` };
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  const { url } = await serve(process.argv[2], Number(process.argv[3] ?? 8080)).catch((error) => {
    console.error(`error: cannot serve the page: ${error.message}`);
    process.exit(1);
  });
  console.log(`Open ${url}`);
}
