import json
import os
from contextlib import suppress
from urllib.parse import urlencode
from urllib.request import urlopen
from uuid import uuid4

import psycopg


class ValidationError(Exception):
    """No retry can fix this."""


def process_order(body: str) -> None:
    order_id = read_order_id(body)
    lease = (order_id, str(uuid4()))
    # Each statement commits at once, so that other consumers see the lease.
    with psycopg.connect(os.environ["DATABASE_URL"], autocommit=True, connect_timeout=5) as db:
        [(state,)] = db.execute("SELECT take_lease(%s, %s)", lease)
        if state == "done":
            return
        if state == "busy":
            raise RuntimeError("another consumer holds the lease")
        try:
            [(written,)] = db.execute("SELECT write_invoice(%s, %s, %s)", (*lease, fetch_tax(order_id)))
            if not written:
                raise RuntimeError("another consumer took over the lease")
        except Exception:
            # The lease expires anyway, so a failure here must not hide the cause.
            with suppress(psycopg.Error):
                db.execute("SELECT release_lease(%s, %s)", lease)
            raise


def read_order_id(body: str) -> str:
    try:
        order = json.loads(body)
    except ValueError:
        raise ValidationError("the body is not JSON") from None
    match order:
        case {"orderId": str(order_id)} if order_id:
            return order_id
    raise ValidationError("missing orderId")


def fetch_tax(order_id: str) -> int:
    with urlopen(os.environ["TAX_URL"] + "?" + urlencode({"orderId": order_id}), timeout=10) as response:
        return int(response.read())
