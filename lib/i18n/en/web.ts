export const webErrors = {};

export const webNotices = {};

export const web = {};
