// Puts the other machines behind the daemon's handlers. Their code is loaded only once there is a machine.
import type { Fleet } from "../machines/fleet.ts";
import type { ManageApi } from "../machines/manage.ts";
import type { route } from "../machines/routing/route.ts";
import { namesIn } from "../os/files.ts";
import type { Call, Handlers } from "../protocol/method.ts";
import type { DaemonApi, MethodName } from "../protocol/mod.ts";
import type { AnyHandlers } from "../protocol/responder.ts";
import type { Sessions } from "./hosts/sessions.ts";

type AnyParams = Record<string, unknown> & { spec?: { machine?: string } };
type Loaded = { fleet: Fleet; route: typeof route };

export class Machines {
  #sessions: Sessions;
  #loaded: Promise<Loaded> | null = null;

  constructor(sessions: Sessions) {
    this.#sessions = sessions;
    if (namesIn(sessions.home.machines).length) this.#load();
  }

  /** The handlers of the methods that manage machines. */
  handlers(): Handlers<ManageApi> {
    const handler = (name: keyof ManageApi) => async (params: never, call: Call): Promise<never> => {
      const { manageHandlers } = await import("../machines/manage.ts");
      return await manageHandlers((await this.#load()).fleet)[name](params, call) as never;
    };
    const names = ["Add", "List", "Remove", "Upgrade", "Doctor", "Trust"] as const;
    return Object.fromEntries(names.map((name) => [`machine${name}`, handler(`machine${name}`)])) as never;
  }

  /**
   * Returns the daemon's handlers, with each call routed after `guard` has checked it. A bridge marks its calls with
   * `onlyHere`, so that two machines that have added each other do not pass a call back and forth.
   */
  around(local: Handlers<DaemonApi>, guard: (handlers: Handlers<DaemonApi>) => AnyHandlers): AnyHandlers {
    const wrap = <T>(each: (method: MethodName) => T): Record<string, T> =>
      Object.fromEntries(Object.keys(local).map((method) => [method, each(method as MethodName)]));
    const routed = wrap((method) => (params: AnyParams, call: Call<unknown, never>): unknown => {
      const here = (params: unknown): unknown => local[method](params as never, call);
      if (!this.#loaded && (params.machine ?? params.spec?.machine) === undefined) return here(params);
      return this.#load().then(({ fleet, route }) => route(fleet, { method, params, here }, call));
    });
    const [everywhere, onlyHere] = [guard(routed as never), guard(local)];
    return wrap((method): AnyHandlers[string] => (params, call) =>
      ((params as AnyParams | null)?.onlyHere ? onlyHere : everywhere)[method]!(params, call)
    );
  }

  async stop(): Promise<void> {
    (await this.#loaded)?.fleet.save();
  }

  #load(): Promise<Loaded> {
    const sessions = this.#sessions;
    return this.#loaded ??= Promise.all([import("../machines/fleet.ts"), import("../machines/routing/route.ts")])
      .then(([{ Fleet }, { route }]) => ({
        route,
        fleet: new Fleet({
          home: sessions.home,
          log: sessions.log,
          findHere: async (selector) => (await sessions.find(selector)).view.session,
          onChange: (overview, change) => sessions.onChangeElsewhere(overview, change),
        }),
      }));
  }
}
