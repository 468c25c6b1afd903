// node compile.mjs PYODIDE FOLDER: compile FOLDER's modules by the Python that will run them.

import { pathToFileURL } from "node:url";

const [pyodide, root] = process.argv.slice(2);
const { loadPyodide } = await import(pathToFileURL(`${pyodide}/pyodide.mjs`));
const python = await loadPyodide({ env: { PYTHONNODEBUGRANGES: "1" } }); // smaller: lines, but no columns
python.mountNodeFS("/source", root);
python.runPython(`
from pathlib import Path
from py_compile import PycInvalidationMode, compile

for path in list(Path("/source").rglob("*.py")):
    name, mode = str(path.relative_to("/source")), PycInvalidationMode.UNCHECKED_HASH
    compile(str(path), f"{path}c", name, doraise=True, optimize=2, invalidation_mode=mode)
    path.unlink()
`);
