import type * as en from "../en/machines.ts";

export const machineErrors: typeof en.machineErrors = {};

export const machineNotices: typeof en.machineNotices = {};

export const machines: typeof en.machines = {};
