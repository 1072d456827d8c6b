// Undoes things after a test in reverse order, so that a page is closed before its server stops.
const stacks = new WeakMap();

async function unwind(stack) {
  const step = stack.pop();
  try {
    await step?.();
  } finally {
    if (step) await unwind(stack);
  }
}

export function afterwards(test, step) {
  if (!stacks.has(test)) {
    stacks.set(test, []);
    test.after(() => unwind(stacks.get(test)));
  }
  stacks.get(test).push(step);
}
