// Node's optimising compilers, and its small first heap, cost more than they save in a process that lives for seconds.
require("node:v8").setFlagsFromString("--liftoff-only --no-opt --min-semi-space-size=64");
