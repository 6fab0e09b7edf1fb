// Passes a call to another machine: without the local environment, with its attachments, and with the answer checked.
import * as v from "valibot";
import { basename } from "node:path";
import { messageOf } from "../../core/async.ts";
import { MAX_ATTACHMENT_BYTES } from "../../core/limits.ts";
import { failure } from "../../i18n/failure.ts";
import type { Call, Params, Result } from "../../protocol/method.ts";
import { ALL_METHODS, type DaemonApi, type MethodName } from "../../protocol/mod.ts";
import type { AttachmentParam } from "../../protocol/params.ts";
import type { Remote } from "../remote.ts";
import { CAST, checked, checkedAs, checkedList, SHAPES } from "../untrusted.ts";

export type AnyParams = Record<string, unknown>;
export type AnyCall = Pick<Call<unknown, unknown>, "signal"> & Partial<Call<unknown, unknown>>;

const RESULT_SHAPES: Partial<Record<string, v.GenericSchema>> = {
  ...Object.fromEntries(["start", "resume", "status", "wait", "kill", "discard"].map((it) => [it, SHAPES.session])),
  ...Object.fromEntries(["queueAdd", "queueWait", "queueCancel", "scheduleRun"].map((it) => [it, SHAPES.run])),
  ...{ scheduleAdd: SHAPES.schedule, scheduleRemove: SHAPES.schedule, onlyRequest: SHAPES.request },
};

function uploaded(attachments: AttachmentParam[]): AttachmentParam[] {
  let total = 0;
  return attachments.map((attachment) => {
    if (!("path" in attachment)) return attachment;
    const { kind, path } = attachment;
    const read = <T>(action: () => T): T => {
      try {
        return action();
      } catch (error) {
        throw failure("usage", "attachmentUnreadable", path, messageOf(error));
      }
    };
    const { isFile, size } = read(() => Deno.statSync(path));
    if (!isFile) throw failure("usage", "attachmentNotAFile", path);
    if ((total += size) > MAX_ATTACHMENT_BYTES) throw failure("usage", "attachmentsTooLarge");
    return { kind, name: basename(path), data: read(() => Deno.readFileSync(path)).toBase64() };
  });
}

/** An empty `env` tells the bridge to fill in the login's. */
function outgoing(params: AnyParams): AnyParams {
  const { env, attachments, spec, machine: _, remoteDir: __, ...others } = params;
  return {
    ...others,
    ...env !== undefined && { env: {} },
    ...attachments !== undefined && { attachments: uploaded(attachments as AttachmentParam[]) },
    ...spec !== undefined && { spec: outgoing(spec as AnyParams) },
  };
}

function isPatient(remote: Remote, method: string, params: AnyParams): boolean {
  if (method === "wait" || method === "queueWait" || params.wait === true) return true;
  return remote.held.has(String(params.session ?? params.id ?? params.request).split(":")[0]!);
}

function checkedResult(remote: Remote, method: string, answer: unknown): unknown {
  if (method === "perms") return checkedList(SHAPES.request, answer, remote);
  if (method === "cast" && v.is(CAST, answer)) return answer;
  const shape = RESULT_SHAPES[method];
  return shape ? checkedAs(shape, answer, remote) : checked(answer, remote);
}

export async function forward<M extends MethodName>(
  remote: Remote,
  method: M,
  params: Params<DaemonApi, M> | AnyParams,
  { signal, send, receive }: AnyCall,
): Promise<Result<DaemonApi, M>> {
  const { reads, items, input } = ALL_METHODS.get(method)!;
  let toMachine: ((input: unknown) => Promise<void>) | undefined;
  const relayInput = async (): Promise<void> => {
    for (let next; (next = await receive!());) await toMachine!(next);
  };
  const answer = await remote.link.request(method, outgoing(params as AnyParams), {
    ...{ signal, reads, isPatient: isPatient(remote, method, params as AnyParams) },
    // An item is not waited for, because a slow caller must not hold up the link.
    onItem: items && send && ((item) => void send(checked(item, remote)).catch(() => "the caller has gone")),
    onOpen(sendInput): void {
      const isFirst = !toMachine;
      toMachine = sendInput;
      if (isFirst && input && receive) relayInput();
    },
  });
  const result = checkedResult(remote, method, answer);
  if (!reads || method === "wait" || method === "queueWait") await remote.refresh(signal);
  return result as Result<DaemonApi, M>;
}
