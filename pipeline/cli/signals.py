"""Stops the process when it is told to, whatever it is doing."""

import os
import signal
import threading
from types import FrameType

STOP_SECONDS = 7  # For tidying up, which a silent server could hold up. Nothing depends on its being finished.


def stop_on_signals(status: int) -> None:
    """The first signal raises KeyboardInterrupt. If the process has not ended in time, it ends with `status`."""

    def stop(_number: int, _frame: FrameType | None) -> None:
        deadline = threading.Timer(STOP_SECONDS, os._exit, [status])
        deadline.daemon = True
        deadline.start()
        raise KeyboardInterrupt

    signal.signal(signal.SIGINT, stop)
    signal.signal(signal.SIGTERM, stop)
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # As under nohup.
        signal.signal(signal.SIGHUP, stop)
