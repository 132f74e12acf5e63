"""A launcher as a user runs it, with its nodes in a test's private domain."""

import contextlib
import os
import signal
import subprocess
import tempfile
from pathlib import Path

import psutil
from lifecycle_msgs.msg import State
from rcl_interfaces.srv import GetParameters
from rclpy.parameter import parameter_value_to_python


class Launched:
    """A command in a process group of its own, as a shell would start it. Use it in a `with`."""

    def __init__(self, graph, *command):
        self.graph = graph
        self._log = Path(tempfile.mkdtemp(dir=graph.home), "log")
        with self._log.open("wb") as log:
            self.process = subprocess.Popen(
                list(map(str, command)),
                stdout=log,
                stderr=log,
                cwd=graph.home,
                start_new_session=True,
                # A shell's background job, such as `make test &`, hands down an ignored Ctrl-C.
                preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
            )

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        with contextlib.suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        print(self.output)

    @property
    def output(self):
        return self._log.read_text("utf-8")

    def children(self):
        return psutil.Process(self.process.pid).children()

    def wait(self, done, what):
        def done_or_failed():
            assert self.process.poll() is None, self.output
            return done()

        self.graph.wait(done_or_failed, what)

    def nodes(self, state=State.PRIMARY_STATE_ACTIVE):
        """Each node's pid by its name, once every child is a node in this state."""
        pids = {}

        def all_found():
            children = {child.pid for child in self.children()}
            for name, namespace in self.graph.node.get_node_names_and_namespaces():
                full_name = f"{namespace.rstrip('/')}/{name}"
                status = self.graph.status(full_name)
                if status.state == state and status.pid in children:  # not a controller's watchdog
                    pids[full_name] = status.pid
            return pids and set(pids.values()) == children

        self.wait(all_found, f"the nodes to be in state {state}")
        return pids

    def parameter(self, node, name):
        response = self.graph.call(f"{node}/get_parameters", GetParameters, names=[name])
        return parameter_value_to_python(response.values[0])

    def ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)

    def exit_code(self):
        """Wait for the end, which must leave no process and no traceback."""
        code = self.process.wait(120)
        left = [pid for pid in psutil.pids() if _session(pid) == self.process.pid]
        assert list(filter(_works_on, left)) == []
        assert "Traceback" not in self.output
        return code


def _works_on(pid):
    """Python's resource tracker ends just after its parent, and is then for init to reap."""
    with contextlib.suppress(psutil.NoSuchProcess):
        words = " ".join(psutil.Process(pid).cmdline())
        return bool(words) and "multiprocessing.resource_tracker" not in words


def _session(pid):
    with contextlib.suppress(ProcessLookupError):
        return os.getsid(pid)
