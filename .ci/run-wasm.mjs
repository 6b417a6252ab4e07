// Runs a Rust program that was built for bare wasm, and exits with its code.
import { readFile } from "node:fs/promises";

const { instance } = await WebAssembly.instantiate(await readFile(process.argv[2]));
process.exitCode = instance.exports.main(0, 0);
console.log(`wasm: the program gave ${process.exitCode}`);
