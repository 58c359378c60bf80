"""Run statements on Heat's database, each in a transaction of its own.

Going round Heat's sessions keeps their caches, which last for a whole request
up to Heat 21, from showing a row as it once was.
"""

from typing import Any

from oslo_db import api as oslo_db_api

try:
    from heat.db import api, models
except ImportError:
    # Where they are up to Heat 20.
    from heat.db.sqlalchemy import api, models

__all__ = ['models', 'read', 'write']


def read(query: Any) -> list[Any]:
    with api.get_engine().connect() as connection:
        return list(connection.execute(query))


@oslo_db_api.wrap_db_retry(max_retries=5, retry_on_deadlock=True)
def write(*statements: Any) -> None:
    with api.get_engine().begin() as connection:
        for statement in statements:
            connection.execute(statement)
