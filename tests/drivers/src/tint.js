// @ts-check

/** @param {...(string | number)} fields */
function say(...fields) {
  console.log(`<tint>${fields.join("\t").replaceAll("\n", " ")}</tint>`);
}

/**
 * Compiles each shader, and reports on the console, where tint.rs reads the lines.
 * @param {string[]} shaders
 */
export async function compile(shaders) {
  const adapter = await navigator.gpu.requestAdapter();
  if (!adapter) throw new Error("the browser has no WebGPU");
  const requiredFeatures = /** @type {GPUFeatureName[]} */ (/** @type {string[]} */ (["subgroups"]));
  const device = await adapter.requestDevice({ requiredFeatures });
  device.addEventListener("uncapturederror", (event) => event.preventDefault());
  for (const code of shaders) {
    const { messages } = await device.createShaderModule({ code }).getCompilationInfo();
    for (const { type, lineNum, message } of messages) say(type, lineNum, message);
    say("end");
  }
}
