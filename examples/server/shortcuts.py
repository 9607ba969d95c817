"""Savings for a Label Studio that only serves tests. None changes what its API or its editor does."""

import os
from contextlib import suppress
from queue import Empty, SimpleQueue


def take(settings):
    from django.core.management.commands import runserver

    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    settings.MIDDLEWARE.insert(0, f"{__name__}.cache_static_files")
    runserver.Command.check = runserver.Command.check_migrations = lambda *_, **__: None
    if os.environ.get("DJANGO_DB", "sqlite") == "sqlite":
        from label_studio import server

        server.is_database_synchronized = lambda _: True  # it is a copy of a migrated one
        _reuse_sqlite_connections()


def cache_static_files(get_response):
    """They vary by a cookie that each reply changes, so every page fetches and compiles megabytes again."""

    def middleware(request):
        response = get_response(request)
        if request.path.startswith(("/react-app/", "/static/")) and response.status_code == 200:
            del response["Vary"]
            response["Cache-Control"] = "max-age=86400"
        return response

    return middleware


def _reuse_sqlite_connections():
    """Each request opens one, which reads the whole schema."""
    from django.db.backends.sqlite3.base import DatabaseWrapper

    idle, connect = SimpleQueue(), DatabaseWrapper.get_new_connection

    def take_one(self, parameters):
        with suppress(Empty):
            return idle.get_nowait()
        connection = connect(self, {**parameters, "cached_statements": 1000})
        connection.execute("PRAGMA synchronous = OFF")
        return connection

    def put_back(self):
        if self.connection is not None:
            self.connection.rollback()
            idle.put(self.connection)

    DatabaseWrapper.get_new_connection, DatabaseWrapper._close = take_one, put_back
