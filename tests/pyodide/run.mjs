// Run tests/installed.py in Pyodide. The argument is a folder that holds the npm package and the
// wheels of numpy and purereg; tests/pyodide/run fills one.
import { readFileSync, readdirSync } from "node:fs";
import { createRequire } from "node:module";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";

const folder = resolve(process.argv[2]);
const { loadPyodide } = createRequire(join(folder, "index.js"))("pyodide");
const pyodide = await loadPyodide();

for (const name of readdirSync(folder).filter((name) => name.endsWith(".whl"))) {
  pyodide.unpackArchive(new Uint8Array(readFileSync(join(folder, name))), "wheel", {
    extractDir: pyodide.runPython("import site; site.getsitepackages()[0]"),
  });
}
pyodide.mountNodeFS("/checkout", fileURLToPath(new URL("../..", import.meta.url)));

try {
  pyodide.runPython(`
import runpy, sys
sys.dont_write_bytecode = True
sys.path.append("/checkout/tests")
runpy.run_path("/checkout/tests/installed.py", run_name="__main__")
`);
} catch (error) {
  console.error(error.message);
  process.exitCode = 1;
}
