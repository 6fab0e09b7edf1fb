export const machineMethods = {};
