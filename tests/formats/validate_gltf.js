// Prints each error that Khronos's validator finds in the named files.
const fs = require("fs");
const path = require("path");
const validator = require("../../build/tools/gltf/node_modules/gltf-validator");

async function main(files) {
  for (const file of files) {
    const externalResourceFunction = async (uri) =>
      new Uint8Array(fs.readFileSync(path.join(path.dirname(file), decodeURIComponent(uri))));
    const bytes = new Uint8Array(fs.readFileSync(file));
    const report = await validator.validateBytes(bytes, { externalResourceFunction, maxIssues: 0 });
    const errors = report.issues.messages.filter((issue) => issue.severity === 0);
    for (const { code, pointer, message } of errors.slice(0, 5))
      console.log(`${file}: ${code} at ${pointer}: ${message}`);
  }
}

main(process.argv.slice(2));
