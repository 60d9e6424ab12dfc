from .items import quantity_of


class OutOfStock(Exception):
    pass


def ship(db, lines):
    """Takes each (sku, count) out of stock."""
    for sku, count in lines:
        if quantity_of(db, sku) < count:
            raise OutOfStock(sku)
        with db:
            db.execute("UPDATE items SET quantity = quantity - ? WHERE sku = ?", (count, sku))
