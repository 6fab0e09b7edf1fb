export const machineErrors = {};

export const machineNotices = {};

export const machines = {};
