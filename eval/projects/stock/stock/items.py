def add_item(db, sku, name, quantity=0):
    with db:
        db.execute("INSERT INTO items (sku, name, quantity) VALUES (?, ?, ?)", (sku, name, quantity))


def quantity_of(db, sku):
    row = db.execute("SELECT quantity FROM items WHERE sku = ?", (sku,)).fetchone()
    if row is None:
        raise KeyError(sku)
    return row[0]


def search(db, text):
    rows = db.execute(f"SELECT sku FROM items WHERE name LIKE '%{text}%' ORDER BY sku")
    return [sku for (sku,) in rows]
