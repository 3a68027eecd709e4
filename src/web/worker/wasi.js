"use strict";
/* exported BlobReader, runProgram */
// Standard input and output, which is all of WASI that the program uses. It has no way to reach anything else.

const READ_AHEAD = 1 << 20;
const BAD_DESCRIPTOR = 8;

/** Reads a blob from start to end, with no more than a piece of it in memory. */
class BlobReader {
    /**
     * @param {Blob} blob
     * @param {(done: number) => void} onProgress
     */
    constructor(blob, onProgress) {
        this.blob = blob;
        this.onProgress = onProgress;
        this.offset = 0;
        this.piece = new Uint8Array();
    }

    /** Empty at the end. */
    read(most = READ_AHEAD) {
        if (!this.piece.length) {
            this.onProgress(this.offset);
            const slice = this.blob.slice(this.offset, this.offset + READ_AHEAD);
            this.piece = new Uint8Array(new FileReaderSync().readAsArrayBuffer(slice));
            this.offset += this.piece.length;
        }
        const bytes = this.piece.subarray(0, most);
        this.piece = this.piece.subarray(bytes.length);
        return bytes;
    }
}

/**
 * Runs a new instance, and returns what it printed.
 * @param {WebAssembly.Module} program
 * @param {BlobReader} input
 */
function runProgram(program, input) {
    const decoder = new TextDecoder();
    let output = "";

    /**
     * A call in the manner of readv and writev.
     * @param {(bytes: Uint8Array) => number} move Returns how many of them it has filled or taken.
     * @returns {(descriptor: number, vectors: number, count: number, result: number) => number}
     */
    const vectored = (move) => (_, vectors, count, result) => {
        const view = new DataView(memory.buffer);
        let total = 0;
        for (let at = vectors; at < vectors + 8 * count; at += 8) {
            const bytes = new Uint8Array(memory.buffer, view.getUint32(at, true), view.getUint32(at + 4, true));
            const moved = move(bytes);
            total += moved;
            if (moved < bytes.length) {
                break;
            }
        }
        view.setUint32(result, total, true);
        return 0;
    };

    const instance = new WebAssembly.Instance(program, {
        wasi_snapshot_preview1: {
            fd_read: vectored((bytes) => {
                const read = input.read(bytes.length);
                bytes.set(read);
                return read.length;
            }),
            fd_write: vectored((bytes) => {
                output += decoder.decode(bytes, { stream: true });
                return bytes.length;
            }),
            fd_close: () => BAD_DESCRIPTOR,
            fd_fdstat_get: () => BAD_DESCRIPTOR,
            fd_seek: () => BAD_DESCRIPTOR,
            proc_exit: (/** @type {number} */ status) => {
                throw new Error(`exit status ${status}`);
            },
        },
    });
    const memory = /** @type {WebAssembly.Memory} */ (instance.exports.memory);
    /** @type {() => void} */ (instance.exports._start)();
    return output;
}
