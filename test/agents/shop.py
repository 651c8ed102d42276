"""What the Python agents' tools work on: a web service, a database and a folder of documents."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import requests

INSTRUCTIONS = "You are an analyst at a bicycle shop. Use your tools to answer."
TASK = os.environ["TASK"]


def sales(week):
    return requests.get(os.environ["SALES_URL"], params={"week": week}, timeout=30).text


def sql(query):
    with closing(sqlite3.connect("shop.db")) as db, db:
        db.row_factory = sqlite3.Row
        cursor = db.execute(query)
        return [dict(row) for row in cursor] if cursor.description else [{"changed": cursor.rowcount}]


def search(query):
    pages = [path.read_text() for path in sorted(Path("docs").iterdir())]
    return [page for page in pages if any(word in page.lower() for word in query.lower().split())]
