"""A child process that reads every file once, to find those that FFF cannot search, and the words of the large ones.

It has a process of its own, at the lowest priority, so that it never competes with a key or a query.
"""

import json
import os
import re
import string
import sys

from fff_tui.repo import disk

FFF_MAX_BYTES = 10 * disk.MIB
MAX_VOCABULARY_FILE_BYTES = 512 * disk.MIB
MAX_VOCABULARY = 50_000
# FFF's index rules out few files above this size, and none above 2 MiB. In Linux they took most of each search.
LARGE_BYTES = disk.MIB // 2
# For all the files that FFF could read itself.
VOCABULARY_BUDGET_BYTES = 4 * disk.MIB
READING_BUDGET_BYTES = 1024 * disk.MIB
# Ignoring case, ripgrep takes these for `s` and `k`. FFF's index knows only ASCII.
ASCII_LOOKALIKES = ("\N{LATIN SMALL LETTER LONG S}".encode(), "\N{KELVIN SIGN}".encode())
# FFF takes files with these extensions for binary without a look at them.
UNREAD_EXTENSIONS = frozenset(
    """7z a aac ai apk appimage arrow astc avi avif bcmap bin blend blp bmp bz2 cab class cmi cmt cmti cmx cpio
    cr2 crx cur db db-shm db-wal dds deb dex dia dll dmg dng doc docx dylib egg elf eot exe exr flac flatpak flv
    ggml gguf gif glb gz h5 hdf5 hdr heic heif icns ico iso j2k jar joblib jp2 jpeg jpg jsonlz4 jxl ktx ktx2 ldb
    lib lz4 lzma m4a mdb mhtml mkv mov mp3 mp4 mpeg mpg msi nef nib npy npz nupkg o ogg onnx opus otf pak parquet
    pb pcm pdf png ppt pptx psd pt pvr pyc pyo rar reapeaks rgbe rpm safetensors so sqlite sqlite-shm sqlite-wal
    sqlite3 sqlite3-shm sqlite3-wal suo swiftdeps swiftdeps~ swiftdoc swiftmodule swiftsourceinfo tar tflite
    tfrecord tga tif tiff ttf war wasm wav webarchive webm webp whl wma wmv woff woff2 xls xlsx xz zip zst
    """.split()  # noqa: SIM905
)
_WORD_BYTES = (string.ascii_letters + string.digits).encode()
_AS_WORDS = bytes(byte if byte in _WORD_BYTES else 0x20 for byte in range(256)).lower()
NUMBER_BYTES = b"0123456789abcdefxlu"  # words of only these, such as 0xffUL, are too many to keep


def needed_words(literal: str) -> list[bytes]:
    """Lists what a file's vocabulary holds if the file holds the literal. The first and last may be parts of words."""
    words = re.findall(rb"(?=( ?\b\w+ ?))", literal.encode().translate(_AS_WORDS))
    telling = (word for word in words if word.strip(NUMBER_BYTES + b" "))
    return sorted(telling, key=len, reverse=True)  # a long one is the likeliest to be missing


def is_unsearchable(file: str) -> bool:
    try:
        # Not `any`: a NUL in a later block makes the file binary.
        confusing_blocks = sum(map(_confuses_fff, disk.raw_blocks(file, FFF_MAX_BYTES)))
    except disk.NoText as error:
        return isinstance(error, disk.Skipped)
    return confusing_blocks > 0 or "\n" in file or file.rpartition(".")[2] in UNREAD_EXTENSIONS


def vocabulary(file: str) -> str | None:
    """Returns a file's distinct words, in lower case. They spare most searches from reading it again."""
    words: set[bytes] = set()
    try:
        for block in disk.text_blocks(file, MAX_VOCABULARY_FILE_BYTES):
            words.update(word for word in set(block.translate(_AS_WORDS).split()) if word.strip(NUMBER_BYTES))
            if len(words) > MAX_VOCABULARY or _confuses_fff(block):
                return None
    except disk.Binary:
        words.clear()
    except disk.NoText:
        return None
    return b" ".join([b"", *words, b""]).decode()


def _confuses_fff(block: bytes) -> bool:
    if block.isascii():
        return False
    return block.startswith(disk.UTF16_MARKS) or any(letter in block for letter in ASCII_LOOKALIKES)


def _print_vocabulary(root: str, path: str, stamp: disk.Stamp) -> int | None:
    """Returns its length, or None if the file has none."""
    file = f"{root}/{path}"
    if (words := vocabulary(file)) is None or disk.stamp(file) != stamp:
        return None
    print(json.dumps({"vocabulary_of": path, "stamp": stamp, "words": words}), flush=True)
    return len(words)


def _print_largest_first(root: str, files: dict[str, disk.Stamp]) -> None:
    """Stops at a file that has no vocabulary: FFF must then read all that are as large, and the smaller ones."""
    read = kept = 0
    for path in sorted(files, key=lambda path: -files[path].size):
        if (length := _print_vocabulary(root, path, files[path])) is None:
            return
        read, kept = read + files[path].size, kept + length
        if read > READING_BUDGET_BYTES or kept > VOCABULARY_BUDGET_BYTES:
            return


def main() -> None:
    """Takes the root, a time and the size of a large file, and paths on stdin. Prints its findings as lines of JSON."""
    root, since_ns, large_bytes = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    paths = filter(None, os.fsdecode(sys.stdin.buffer.read()).split("\0"))
    parent, beyond_fff, large = os.getppid(), {}, {}
    for path in paths:
        if os.getppid() != parent:
            return
        file = f"{root}/{path}"
        unsearchable, found = is_unsearchable(file), disk.stamp(file)
        if unsearchable:
            print(json.dumps({"unsearchable": path}))
        elif found and found.changed >= since_ns:
            print(json.dumps({"changed": path}))
        if unsearchable and found and found.size > FFF_MAX_BYTES:
            beyond_fff[path] = found
        elif not unsearchable and found and large_bytes < found.size <= FFF_MAX_BYTES:
            large[path] = found
            print(json.dumps({"large": path, "stamp": found}))
    print(json.dumps({"checked": True}), flush=True)
    for path, found in beyond_fff.items():
        _print_vocabulary(root, path, found)
    _print_largest_first(root, large)
