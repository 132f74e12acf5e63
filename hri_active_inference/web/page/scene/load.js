// The way into the 3D scene for a page that must also open where three.js was not bundled.

export const NO_BUNDLE =
  "The 3D scene needs three.js, and this install was built without it. Install Node.js 26 " +
  "with npm, then install the package again, or run “make web” in a clone.";
export const NO_WEBGL =
  "The 3D scene needs WebGL. Turn on hardware acceleration, or use another browser.";

/** Whether the processor must draw, for want of a graphics card. `whyNoScene` finds out. */
export let isDrawnInSoftware = false;

/** Why the modules beside this one cannot be used, or "" if they can be imported. */
export async function whyNoScene() {
  const bundle = await fetch(new URL("three.js", import.meta.url), { method: "HEAD" });
  if (!bundle.ok) return NO_BUNDLE;
  const context = document.createElement("canvas").getContext("webgl2");
  const about = context?.getExtension("WEBGL_debug_renderer_info");
  const name = about ? context?.getParameter(about.UNMASKED_RENDERER_WEBGL) : "";
  isDrawnInSoftware = /SwiftShader|llvmpipe|Basic Render/.test(name);
  context?.getExtension("WEBGL_lose_context")?.loseContext();
  return context ? "" : NO_WEBGL;
}
