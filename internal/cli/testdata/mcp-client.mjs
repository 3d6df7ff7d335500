// Usage: node mcp-client.mjs SDK_PREFIX LINE (URL TOKEN | PROGRAM)
// Lists Aerie's tools with the TypeScript SDK, proposes LINE for SOUL.md, and waits a moment.
import { createRequire } from "node:module";

const [prefix, line, target, token] = process.argv.slice(2);
const sdk = (name) => createRequire(`${prefix}/`)(`@modelcontextprotocol/sdk/client/${name}.js`);
const client = new (sdk("index").Client)({ name: "typescript", version: "1" });
await client.connect(
  token
    ? new (sdk("streamableHttp").StreamableHTTPClientTransport)(new URL(target), { requestInit: { headers: { Authorization: `Bearer ${token}` } } })
    : new (sdk("stdio").StdioClientTransport)({ command: target, args: ["mcp"], env: process.env }),
);
for (const tool of (await client.listTools()).tools) {
  console.log(tool.name, tool.annotations.readOnlyHint ? "reads" : "writes", tool.inputSchema.required?.join() ?? "");
}
const call = async (name, args) => {
  const result = await client.callTool({ name, arguments: args });
  console.log(`${name} ${result.isError ? "failed" : "said"}: ${result.content[0].text}`);
  return result.content[0].text;
};
const said = await call("propose_edit", { path: "hermes:SOUL.md", title: "add a line", reason: "a test", append: line });
await call("wait_for_decision", { id: Number(said.match(/Proposal (\d+)/)?.[1] ?? 0), seconds: 1 });
await call("read_file", { path: "hermes:.env" });
await client.close();
