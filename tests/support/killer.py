"""Runs a command again and again, each time killed at a later point. Forking saves importing LangChain each time.

Each line of input is JSON: [folder, data folder, n, arguments]. The command gets SIGKILL just after its n-th
database write, commit or rename, and its exit status is printed.
"""

import contextlib
import itertools
import json
import os
import signal
import sys
from pathlib import Path

from research_agent.cli.main import invoke
from research_agent.storage import Database


def die_at(n):
    count, query, transaction, replace = itertools.count(1), Database.query, Database.transaction, Path.replace

    def passed(result=None):
        if next(count) == n:
            os.kill(os.getpid(), signal.SIGKILL)
        return result

    def counted_query(self, sql, *parameters):
        rows = query(self, sql, *parameters)
        return rows if sql.startswith(("SELECT", "PRAGMA")) or self.path.name != "runs.db" else passed(rows)

    @contextlib.contextmanager
    def counted_transaction(self):
        with transaction(self) as connection:
            yield connection
        passed()

    Database.query, Database.transaction = counted_query, counted_transaction
    Path.replace = lambda self, target: passed(replace(self, target))


def warm_up():
    import langchain_community.tools.file_management.write  # noqa: F401

    import research_agent.agent.loop
    import research_agent.app.runner
    import research_agent.citations.check
    import research_agent.documents.readers.extract
    import research_agent.reports.pipeline
    import research_agent.text.terms

    research_agent.documents.readers.extract.warm_up()


if __name__ == "__main__":
    warm_up()
    for line in sys.stdin:
        folder, home, n, arguments = json.loads(line)
        if (child := os.fork()) == 0:
            try:
                os.chdir(folder)
                os.environ["RESEARCH_AGENT_HOME"] = home
                sys.stdout = sys.stderr = Path(os.devnull).open("w")  # noqa: SIM115
                die_at(n)
                os._exit(invoke(arguments))
            finally:
                os._exit(99)
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
