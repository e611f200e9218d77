"""Runs a program, and ends every process that it started. A script: `guardian.py FD WORD...`.

FD is a socket to the agent. It closes however the agent's process ends, even by SIGKILL, and the
program is then killed. Once nothing is left running, the program's exit code is sent over it.
Only a few quick modules are imported, since this starts again after each failed game.
"""

import _thread
import ctypes
import os
import signal
import sys

_PR_SET_CHILD_SUBREAPER = 36


def main(socket: int, words: list[str]) -> None:
    os.set_inheritable(socket, False)
    if sys.platform == "linux":  # orphans become our children, even from a session of their own
        ctypes.CDLL(None).prctl(_PR_SET_CHILD_SUBREAPER, 1)
    ignored_by_python = (signal.SIGPIPE, signal.SIGXFSZ)
    try:
        pid = os.posix_spawnp(words[0], words, os.environ, setpgroup=0, setsigdef=ignored_by_python)
    except OSError as error:
        print(f"Cannot start {words[0]}: {error.strerror}.", file=sys.stderr, flush=True)
        _report(socket, 127)
        return
    os.close(1)  # so that the agent sees when the program closes its output

    def kill_when_agent_goes() -> None:
        os.read(socket, 1)
        _kill(pid)

    _thread.start_new_thread(kill_when_agent_goes, ())
    signal.signal(signal.SIGTERM, lambda *_: _kill(pid))
    while (ended := os.wait())[0] != pid:
        pass
    _kill(-pid)
    _kill_orphans()
    _report(socket, os.waitstatus_to_exitcode(ended[1]))


def _kill_orphans() -> None:
    """Each one that dies may leave us children of its own."""
    try:
        while sys.platform == "linux":
            if os.waitpid(-1, os.WNOHANG)[0] == 0:
                for child in _children():
                    _kill(child)
                os.wait()
    except ChildProcessError:
        return


def _children() -> list[int]:
    found = []
    for name in filter(str.isdigit, os.listdir("/proc")):  # noqa: PTH208
        try:
            with open(f"/proc/{name}/stat", "rb") as file:  # noqa: PTH123
                if int(file.read().rpartition(b")")[2].split()[1]) == os.getpid():
                    found.append(int(name))
        except (OSError, IndexError):  # it has just ended
            continue
    return found


def _kill(pid: int) -> None:
    try:
        os.kill(pid, signal.SIGKILL)
    except OSError:
        return


def _report(socket: int, code: int) -> None:
    try:
        os.write(socket, b"%d" % code)
    except OSError:  # the agent is gone
        return


if __name__ == "__main__":
    main(int(sys.argv[1]), sys.argv[2:])
