// The box is set up differently for root, whichever agent uses it. auto_as_user_test.ts has every agent.
import { autoSuite } from "./auto_fixture.ts";

autoSuite(["builtin"]);
