"""A running program's pipes. No wait is without a deadline, and no buffer without a bound."""

import fcntl
import os
import re
import select
import signal
import socket
import subprocess
import sys
import termios
import time
from contextlib import ExitStack, suppress
from io import FileIO
from itertools import pairwise
from pathlib import Path

import psutil

LONGEST_ANSWER = 1 << 20
_STDERR_KEPT = 2000
_BLOCK = 1 << 16
_GRACE_SECONDS = 1.5  # to read `end`, or to exit; a worker may have only 2 s in which to close
_LOOK_SECONDS, _MOST_LOOKS = 0.05, 20  # for connections, while an answer is awaited
_COUNTED_ANSWERS = 4
_GUARDIAN = Path(__file__).with_name("guardian.py")


class Process:
    def __init__(self, words: list[str], folder: Path) -> None:
        with ExitStack() as ours, ExitStack() as theirs:
            # We keep both ends of its input, to see how much of it the program has read.
            self._unread, self._input = _pipe(ours, ours)
            self._output, stdout = _pipe(ours, theirs)
            self._errors, stderr = _pipe(ours, theirs)
            self._socket, far = socket.socketpair()
            ours.enter_context(self._socket)
            theirs.enter_context(far)
            self._guardian = subprocess.Popen(
                [sys.executable, "-I", "-S", _GUARDIAN, str(far.fileno()), *words],
                stdin=self._unread,
                stdout=stdout,
                stderr=stderr,
                cwd=folder,
                pass_fds=[far.fileno()],
                start_new_session=True,  # it must outlive a worker that is killed, to tidy up
            )
            self._open = ours.pop_all()
        for pipe in (self._input, self._output, self._errors):
            os.set_blocking(pipe.fileno(), False)
        self._watch_output()
        self._stderr = b""
        self.bytes_sent = 0
        self.has_connected = False  # to a server, as far as that was seen
        self._looks_left = _MOST_LOOKS
        self._counts = [_connections_made()]  # after each of its first answers

    def ask(self, message: bytes, deadline: float) -> bytes:
        """The output up to the end of a line, and whatever came with that.

        It is not returned until the whole message is sent.
        Raises TimeoutError at the deadline, and EOFError if the output closes first.
        """
        answer = b""
        unsent = self._send(message)
        while True:
            answer = (answer + self._receive(deadline)).lstrip()
            if unsent:
                unsent = self._send(unsent)
            if (b"\n" in answer and not unsent) or len(answer) > LONGEST_ANSWER:
                self._count_connections()
                return answer

    def _count_connections(self) -> None:
        """A connection may be too brief for a look. Then each quick answer comes with a new one."""
        if len(self._counts) <= _COUNTED_ANSWERS:
            self._counts.append(_connections_made())
            is_quick = self._looks_left > _MOST_LOOKS - _COUNTED_ANSWERS - 2
            rises = sum(before < now for before, now in pairwise(self._counts))
            self.has_connected |= is_quick and rises == _COUNTED_ANSWERS

    def tell(self, message: bytes) -> bool:
        """Whether the program read it, with all that came before, in good time."""
        unsent = self.send_and_wait(message, time.monotonic() + _GRACE_SECONDS)
        return not (unsent or self.bytes_unread)

    def send_and_wait(self, message: bytes, deadline: float) -> bytes:
        """Waits until it is read, or the program ends. Returns what did not fit in the pipe."""
        unsent, pause = self._send(message), 1e-5
        os.sched_yield()
        while self.bytes_unread and time.monotonic() < deadline and self._guardian.poll() is None:
            self._keep_stderr()
            time.sleep(pause := min(2 * pause, 0.01))
        return unsent

    @property
    def bytes_unread(self) -> int:
        return int.from_bytes(fcntl.ioctl(self._unread, termios.FIONREAD, bytes(4)), sys.byteorder)

    def look_for_connections(self) -> None:
        if self._looks_left and not self.has_connected:
            self._looks_left -= 1
            with suppress(psutil.Error):  # it has just ended
                family = psutil.Process(self._guardian.pid).children(recursive=True)
                self.has_connected = any(c.raddr for p in family for c in p.net_connections())

    def stderr_tail(self) -> str:
        self._keep_stderr()
        return self._stderr.decode(errors="replace").strip()

    def how_it_ended(self, deadline: float) -> str:
        """For a program whose output has closed."""
        self._socket.settimeout(min(max(deadline - time.monotonic(), 0.001), _GRACE_SECONDS))
        try:
            code = int(self._socket.recv(16))
        except (OSError, ValueError):
            return "closed its output"
        return f"exited with code {code}" if code >= 0 else f"died ({signal.strsignal(-code)})"

    def kill(self) -> None:
        """Does not wait, so that it takes none of a game's time."""
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_WR)

    def close(self) -> None:
        """Closes its input, gives it a moment to exit, and waits until nothing of it is left."""
        with self._open:
            try:
                self._input.close()
                # A stopped worker closes from a signal handler, while the old poll may be waiting.
                self._watch_output()
                give_up = time.monotonic() + _GRACE_SECONDS
                with suppress(TimeoutError, EOFError):
                    while True:
                        self._receive(give_up)
                self.how_it_ended(give_up)
            finally:
                self.kill()
                self._guardian.wait()

    def _watch_output(self) -> None:
        self._poll = select.poll()
        for pipe in (self._output, self._errors):
            self._poll.register(pipe, select.POLLIN)

    def _send(self, message: bytes) -> bytes:
        """Returns what did not fit in the pipe. `_receive` wakes when there is room for that."""
        sent = self._input.write(message) or 0
        self.bytes_sent += sent
        if sent < len(message):
            self._poll.register(self._input, select.POLLOUT)
        return message[sent:]

    def _receive(self, deadline: float) -> bytes:
        if (seconds := deadline - time.monotonic()) <= 0:
            raise TimeoutError
        received = b""
        ready = self._poll.poll(min(seconds, _LOOK_SECONDS if self._looks_left else 3600) * 1000)
        if not ready:
            self.look_for_connections()
        for pipe, _ in ready:
            if pipe == self._output.fileno():
                if not (received := os.read(pipe, _BLOCK)):
                    raise EOFError
            elif pipe != self._errors.fileno() or not self._keep_stderr():
                self._poll.unregister(pipe)
        return received

    def _keep_stderr(self) -> bool:
        """Returns whether more may come."""
        block = self._errors.read(_BLOCK)
        self._stderr = (self._stderr + (block or b""))[-_STDERR_KEPT:]
        return block != b""


def _connections_made() -> int:
    """By this whole machine, if it is Linux."""
    with suppress(OSError):
        if found := re.search(rb"Tcp:(?: -?\d+){4} (\d+)", Path("/proc/net/snmp").read_bytes()):
            return int(found[1])
    return 0


def _pipe(reader_owner: ExitStack, writer_owner: ExitStack) -> tuple[FileIO, FileIO]:
    reader, writer = os.pipe()
    return (
        reader_owner.enter_context(FileIO(reader, "r")),
        writer_owner.enter_context(FileIO(writer, "w")),
    )
