"""Tasks for helper processes, which must be able to import them."""

import os
import signal
import time


def added(number, shared):
    time.sleep(0.01)
    return number + shared, os.getpid()


def dying(parent, number, shared):
    if os.getpid() != parent and number > 3:
        os.kill(os.getpid(), signal.SIGKILL)
    return added(number, shared)


def failing(number, shared):
    if number == 2:
        raise ValueError("task 2")
    return added(number, shared)
