// Runs the demo until it has its finding, for the other tests to look at.
import { DEMO, OPENSTACK, Running } from "./programs.js";

const demo = new Running("run", "--save", DEMO.traces, "--html", DEMO.report, "--", OPENSTACK);
try {
  await demo.said(/wait for build semaphore.* that is the finding/);
} finally {
  await demo.stop();
}
