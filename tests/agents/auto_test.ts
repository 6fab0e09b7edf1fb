// Slow: it starts every agent in every mode that can be confined.
import { autoSuite } from "./auto_fixture.ts";

autoSuite();
