"""A filled installation as files in a folder, from which any number of copies can be made."""

import pickle
import shutil

from redis import Redis

DATA, STATE = "data", "state.pickle"


def save(installation, folder):
    shutil.copytree(installation.folder / DATA, folder / DATA)
    state = {"notes": installation.notes, "requests": installation.old_requests}
    if installation.server:
        state["tables"] = _tables_of(installation.server.cursor())
        with Redis.from_url(installation.redis_url) as cache:
            state["cache"] = [(key, cache.pttl(key), cache.dump(key)) for key in cache.keys()]  # noqa: SIM118
    (folder / STATE).write_bytes(pickle.dumps(state))


def load(installation, folder):
    shutil.copytree(folder / DATA, installation.folder / DATA)
    state = pickle.loads((folder / STATE).read_bytes())
    installation.notes, installation.old_requests = state["notes"], state["requests"]
    if installation.server:
        _create(installation.server.cursor(), state["tables"])
        with Redis.from_url(installation.redis_url) as cache:
            for key, milliseconds, value in state["cache"]:
                if value:  # Else it expired while the others were read.
                    cache.restore(key, max(milliseconds, 0), value)


def _tables_of(cursor):
    def rows(query):
        cursor.execute(query)
        return cursor.fetchall()

    return [
        (name, rows(f"SHOW CREATE TABLE `{name}`")[0][1], rows(f"SELECT * FROM `{name}`"))
        for [name] in rows("SHOW TABLES")
    ]


def _create(cursor, tables):
    cursor.execute("SET foreign_key_checks = 0")
    for name, definition, rows in tables:
        cursor.execute(definition)
        if rows:
            places = ", ".join(["%s"] * len(rows[0]))
            cursor.executemany(f"INSERT INTO `{name}` VALUES ({places})", rows)
