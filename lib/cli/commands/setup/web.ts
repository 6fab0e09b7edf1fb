import type { Commands } from "../../parsing/command.ts";

export const commands: Commands = {};
