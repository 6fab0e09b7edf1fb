// The methods that manage other machines, and those that let a session's work land on another machine than its own.
import * as v from "valibot";
import type { Session } from "../../core/session/session.ts";
import type { MachineStatus } from "../machines.ts";
import { method, typed } from "../method.ts";
import { count, cwd, env, operation, path, text } from "../params.ts";
import type { MergeProposal, PullRequestProposal } from "../repo_changes.ts";
import type { TrustResult } from "../results.ts";

const name = v.pipe(text, v.description("A machine's name"));
const file = v.optional(v.pipe(path, v.description("The executable to install, in place of this one")));
const objectId = v.pipe(v.string(), v.regex(/^[\da-f]{40,64}$/));

export const machineMethods = {
  machineAdd: method({
    summary: "Connect to another machine, and show its sessions from now on",
    params: v.object({
      name,
      target: v.optional(v.pipe(text, v.description("The destination for ssh"))),
      sshOptions: v.optional(v.array(text), []),
      command: v.optional(v.pipe(text, v.description("In place of target: a shell line that runs what follows it"))),
      install: v.optional(v.pipe(v.boolean(), v.description("Copy the executable there if it is missing"))),
      file,
      cwd,
      env,
    }),
    result: typed<MachineStatus>(),
    access: "person",
    reads: false,
    commands: ["machine add"],
  }),
  /** A person's `env` tells the links where the ssh agent is now. */
  machineList: method({
    summary: "List the other machines",
    params: v.object({ env: v.optional(env) }),
    result: typed<MachineStatus[]>(),
    access: "anyone",
    reads: true,
    commands: ["machine list"],
  }),
  machineRemove: method({
    summary: "Disconnect from a machine, whose sessions carry on",
    params: v.object({ name }),
    result: typed<MachineStatus>(),
    access: "person",
    reads: false,
    commands: ["machine remove"],
  }),
  machineUpgrade: method({
    summary: "Install this version on a machine, and replace its daemon",
    params: v.object({ name, file, env }),
    result: typed<MachineStatus>(),
    access: "person",
    reads: false,
    commands: ["machine upgrade"],
  }),
  machineDoctor: method({
    summary: "Run doctor on a machine, and return its report",
    params: v.object({ name, agent: v.optional(text), program: v.optional(text), deadlineMs: count, env }),
    result: typed<{ exitCode: number; report: unknown }>(),
    nameInRefusal: () => "doctor --on",
    access: "person",
    reads: false,
  }),
  machineTrust: method({
    summary: "Send a project to a machine, and trust its config there",
    params: v.object({ name, cwd, env, revoke: v.optional(v.boolean()) }),
    result: typed<TrustResult>(),
    nameInRefusal: () => "trust --on",
    access: "person",
    reads: false,
  }),
  proposeMerge: method({
    summary: "Make and check the commit that would merge a session's work, for a checkout on another machine",
    params: v.object({
      ...operation,
      squash: v.optional(v.boolean()),
      message: v.optional(text),
      expect: v.optional(text),
      now: v.optional(v.boolean()),
      skipCheck: v.optional(v.boolean()),
    }),
    result: typed<MergeProposal>(),
    access: "person",
    reads: false,
  }),
  proposePr: method({
    summary: "Commit and describe a session's work, for a pull request that another machine opens",
    params: v.object(operation),
    result: typed<PullRequestProposal>(),
    access: "person",
    reads: false,
  }),
  recordLanding: method({
    summary: "Record that another machine has merged or published a session's work",
    params: v.object({
      ...operation,
      merged: v.optional(
        v.object({ commit: objectId, into: v.nullable(text), tree: objectId, squash: v.boolean(), theirs: objectId }),
      ),
      published: v.optional(v.object({ url: text, remote: text, branch: text, commit: objectId })),
      done: v.optional(v.boolean()),
    }),
    result: typed<Session>(),
    access: "person",
    reads: false,
  }),
};
