export { callHost } from "../rpc/call_host.ts";
