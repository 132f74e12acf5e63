"""Real kills and a really full disk, for tests of what commands leave behind."""

import os
import signal
import sys
import traceback

_CHANGES = {"open", "os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.link", "ctypes.dlsym"}


def visible(folder):
    """The bytes of each file that is not hidden."""
    found = {path.relative_to(folder): path for path in folder.rglob("*") if path.is_file()}
    return {
        name.as_posix(): path.read_bytes()
        for name, path in found.items()
        if not any(part.startswith(".") for part in name.parts)
    }


def hidden(folder):
    return list(folder.rglob(".*"))


def in_child(work):
    """Run it in a fork, which costs no imports. Returns the exit code, or minus the signal."""
    if not (child := os.fork()):
        code = 1
        try:
            code = work() or 0
        except KeyboardInterrupt:
            code = 130
        except BaseException:
            traceback.print_exc()
        finally:
            os._exit(code)
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


def was_killed(work, step, number=signal.SIGKILL):
    """Run it, and signal it just before its `step`-th call that may change a file."""

    def doomed():
        steps = iter(range(step, -1_000_000, -1))

        def count(event, arguments):
            is_reading = event == "open" and not arguments[2] & (os.O_WRONLY | os.O_RDWR)
            if event in _CHANGES and not is_reading and next(steps) == 0:
                signal.raise_signal(number)

        signal.signal(signal.SIGINT, signal.default_int_handler)
        sys.addaudithook(count)
        work()

    code = in_child(doomed)
    assert code in (0, 130, -number)
    return code != 0
