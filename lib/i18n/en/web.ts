// The messages of the `web` command and of the web app's server. The app's own words are in `web/words/`.
export const webErrors = {
  webCannotListen: (port: number, reason: string) =>
    `The web app cannot listen on port ${port}: ${reason}. Free the port, or set "web.port" and pair your devices again.`,
  foreignWebRequest: () =>
    'This is not an address of the web app. Behind a proxy, set "web.origin" to its HTTPS address.',
  wrongCode: () => 'This link is wrong, used or more than five minutes old. Run "codemonkey web" for a new one.',
  tooManyCodes: () => 'Too many wrong codes were tried. Wait a minute, or run "codemonkey web" for a new link.',
  noSuchDevice: (device: string) => `There is no device "${device}". See "codemonkey web devices".`,
  severalDevices: (name: string) => `Several devices are named "${name}". Give an id from "codemonkey web devices".`,
  badDeviceName: () => "--name takes 1 to 60 visible characters.",
  deviceOnlyLooks: () => "This device was paired with --read-only, so it can only look.",
  notFromBrowser: (method: string) => `"${method}" cannot be called from a browser.`,
  unknownPushService: (origin: string) =>
    `${origin} is not a known push service. If it is your browser's, add it to "web.pushServices" in the config.`,
};

export const web = {
  linkPairs: "The link pairs one browser within five minutes. Whoever uses it can run commands as you.",
  linkOnlyLooks: "The link pairs one browser within five minutes. That browser can only look.",
  forPhone: (address: string) =>
    `It works on this machine only. For a phone, put an HTTPS proxy in front of ${address}, and set "web.origin".`,
  proxyTo: (address: string) => `Your proxy must forward to ${address}.`,
  noDevices: 'No browser is paired. Pair one with "codemonkey web".',
  revoked: (name: string, id: string) => `Revoked ${name} (${id}).`,
  access: "access",
  paired: "paired",
  lastSeen: "last connected",
  readOnly: "read-only",
  fullAccess: "full",
  news: {
    request: "Waits for your approval",
    question: "Has a question for you",
    finished: "Has finished its turn",
    failed: "Its turn has failed",
  },
  demoRuns: "The demo is running. Press Ctrl+C to end it.",
  /** These replace the demo agent's lines that name the console's keys. */
  demoLines: {
    edited: "Fixed. Open **Review** to see the diff, or the **Inbox** for the next session that needs you.",
    ran: "Done, and only the temporary project was touched. Write to me below.",
    refused: "Understood: I left everything as it was. Say “again” to have me ask once more.",
  },
};
