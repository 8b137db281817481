import _thread
import signal
import threading

import pytest

from research_agent.threads import all_finish, background


@pytest.fixture
def ctrl_c_raises():
    """A shell's background job starts with the signal ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, before)


@pytest.mark.usefixtures("ctrl_c_raises")
@pytest.mark.parametrize("wait", [lambda work: work.result(), lambda work: all_finish([work], 60)])
def test_ctrl_c_ends_a_wait_where_no_signal_wakes_a_lock(wait):
    """`interrupt_main` only sets a flag, as Ctrl-C does on Windows."""
    release = threading.Event()
    work = background(release.wait, 20)

    def press_and_wait():
        threading.Timer(0.1, _thread.interrupt_main).start()
        wait(work)

    with pytest.raises(KeyboardInterrupt):
        press_and_wait()

    assert not work.done()
    release.set()


def test_a_wait_with_a_limit_gives_up():
    release = threading.Event()
    work = background(release.wait)

    assert not all_finish([work], 0.01)
    with pytest.raises(TimeoutError):
        work.result(0.01)
    release.set()
    assert work.result() is True
