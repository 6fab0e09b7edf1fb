import type * as en from "../en/web.ts";

export const webErrors: typeof en.webErrors = {};

export const webNotices: typeof en.webNotices = {};

export const web: typeof en.web = {};
