// Makes raw calls on one HTTP/2 connection, all at once, for what no exporter would send.
// Usage: node grpc_calls.js URL, with [{headers, body}] on standard input. Bodies are in base64.
const fs = require("node:fs");
const http2 = require("node:http2");

const session = http2.connect(process.argv[2]);

function call({ headers, body }) {
  return new Promise((resolve, reject) => {
    const answer = { headers: {}, body: "" };
    const stream = session.request(headers);
    const parts = [];
    stream.on("response", (fields) => Object.assign(answer.headers, fields));
    stream.on("trailers", (fields) => Object.assign(answer.headers, fields));
    stream.on("data", (part) => parts.push(part));
    stream.on("end", () => resolve({ ...answer, body: Buffer.concat(parts).toString("base64") }));
    stream.on("error", reject);
    stream.end(Buffer.from(body, "base64"));
  });
}

Promise.all(JSON.parse(fs.readFileSync(0)).map(call)).then((answers) => {
  console.log(JSON.stringify(answers));
  session.destroy();
});
