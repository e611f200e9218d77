"""A program that opens the first hidden cell, but goes wrong in games whose seed divides by 3."""

import os
import subprocess
import sys
import time

fault = sys.argv[1]
if "--child" in sys.argv:
    child = subprocess.Popen(["sleep", "100"], start_new_session=True)
    with open("pids", "a") as pids:  # noqa: PTH123
        print(os.getpid(), child.pid, file=pids)
for line in sys.stdin:
    word, *rest = line.split()
    if word == "game":
        cols, is_bad = int(rest[1]), int(rest[3]) % 3 == 0
    if word == "end" and fault == "exit-after-end":
        os._exit(1)
    if word != "view":
        continue
    if is_bad:
        print("noise " * 30_000, "last words", file=sys.stderr, flush=True)
        if fault == "crash":
            os._exit(3)
        if fault == "hang":
            open("hanging", "w").close()  # noqa: PTH123
            time.sleep(100)
        while fault == "flood":
            os.write(1, b"x" * 65536)
        if fault == "nonsense":
            os.write(1, b"\xff hello\n")
            continue
    os.write(1, b"open %d %d\r\n" % divmod(rest.index("-1"), cols))
