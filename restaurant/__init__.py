"""The restaurant's rules, records and dialogue. Nothing here knows of LiveKit."""

from hostline.support.old_paths import keep_old_paths

_FOLDERS = {
    "staff": "board exports page_routes reservation_routes routes",
    "reservations": "book floor reservation seating",
    "orders": "order pickup pricing stock tickets",
    "guests": "inbox",
    "venue": "hours live menu menu_cells menu_files modifier_file money phone_book time_ranges",
}
keep_old_paths(
    __name__,
    {module: f"{folder}.{module}" for folder, modules in _FOLDERS.items() for module in modules.split()}
    | {"ordering": "orders"}
    | {f"ordering.{module}": f"orders.{module}" for module in ("allergens", "cart", "lexicon", "options", "words")},
)
