"""Runs a command, and writes its seconds and peak kilobytes to a file: stopwatch.py FILE COMMAND...

It is a small process of its own because on Linux a child's peak memory starts at its parent's.
"""

import os
import sys
import time

began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
os.write(os.open(sys.argv[1], os.O_WRONLY), f"{time.perf_counter() - began} {usage.ru_maxrss}".encode())
sys.exit(os.waitstatus_to_exitcode(status))
