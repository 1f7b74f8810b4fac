"""A server that misbehaves as planned, one fault for each start, and then becomes the real one."""

import json
import os
import signal
import sys
from pathlib import Path


def make_faulty_server(folder, *faults, version="0.10.5"):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "plan").write_text(" ".join(faults))
    program = folder / "fff-mcp"
    program.write_text(
        f'#!/bin/sh\n[ "$1" = --version ] && echo "fff-mcp {version} (test)" && exit\n'
        f'exec "{sys.executable}" "{__file__}" "{folder}" "$@"\n'
    )
    program.chmod(0o755)
    return str(program)


def starts(program):
    log = Path(program).with_name("starts")
    return [json.loads(line) for line in log.read_text().splitlines()] if log.exists() else []


def reply(request, result):
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)


def text(content, **more):
    return {"content": [{"type": "text", "text": content}], **more}


def misbehave(fault, request):
    if fault == "crash":
        print("thread 'main' panicked at [grep.rs]", file=sys.stderr, flush=True)
        os.kill(os.getpid(), signal.SIGBUS)
    elif fault == "garbage":
        os.write(1, b"\xff\x1b[2J not JSON\n")
    elif fault == "prose":
        reply(request, text("I found some nice files for you!"))
    elif fault == "wrong-type":
        reply(request, {"content": 7})
    elif fault == "refuse":
        reply(request, text("the index is on fire", isError=True))
    elif fault == "idle-exit":
        reply(request, text("0 matches."))
        Path(sys.argv[1], "exit").read_text()  # a FIFO: the test says when
        sys.exit(0)


def main():
    folder = Path(sys.argv[1])
    with (folder / "starts").open("a") as log:
        print(json.dumps({"arguments": sys.argv[2:], "environment": dict(os.environ)}), file=log)
    fault, _, rest = (folder / "plan").read_text().partition(" ")
    (folder / "plan").write_text(rest)
    if not fault:
        os.execv(sys.executable, [sys.executable, "-P", "-m", "fff_tui.server.main", sys.argv[-1]])
    if fault == "die":
        sys.exit("cannot open the index")
    for request in map(json.loads, sys.stdin):
        if request["method"] == "initialize" and fault != "mute":
            info = {"name": "fff", "version": "0"}
            reply(request, {"protocolVersion": "2025-06-18", "capabilities": {"tools": {}}, "serverInfo": info})
        elif request["method"] == "tools/call" and request["params"]["name"] == "find_files":
            reply(request, text("0 results (0 indexed)"))
        elif request["method"] == "tools/call":
            misbehave(fault, request)


if __name__ == "__main__":
    main()
