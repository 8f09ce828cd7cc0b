// Serves the built page to this machine only.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { page } from "./shell.js";

const server = createServer((request, response) => {
  const isPage = ["/", "/karyolens.html"].includes(request.url?.split("?")[0] ?? "");
  response.writeHead(isPage ? 200 : 404, { "content-type": "text/html; charset=utf-8" });
  response.end(isPage ? readFileSync(page) : "Not found");
});
// If the usual port is taken, any free one will do.
server.once("error", () => server.listen(0, "127.0.0.1"));
server.on("listening", () => {
  const address = server.address();
  if (typeof address === "object") console.log(`Karyolens is at http://127.0.0.1:${address?.port}/`);
});
server.listen(Number(process.env.PORT ?? 8040), "127.0.0.1");
