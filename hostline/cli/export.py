"""`export`: an app's records, as CSV or JSON."""

import io
import sys
from pathlib import Path

from hostline.cli.startup import chosen_venue, open_manager
from hostline.errors import HostlineError


def run_export(app_file: Path, kind: str, *, out: Path | None, as_json: bool, venue: str | None = None) -> None:
    manager = open_manager(app_file, quiet=True)
    runtime = manager.runtime
    export = runtime.exports.get(kind.lower())
    if export is None:
        raise HostlineError(f"There is no export {kind!r}. The kinds are: {', '.join(runtime.exports) or 'none'}.")
    if venue is not None:
        export = export.of_venue(chosen_venue(manager, venue))
    text = io.StringIO()  # In full first, so that a failure leaves an earlier export as it was.
    (export.write_json if as_json else export.write_csv)(runtime.services, text)
    if out is None:
        sys.stdout.buffer.write(text.getvalue().encode())
        return
    try:
        # Excel reads UTF-8 as such only after a byte-order mark.
        out.write_bytes(text.getvalue().encode("utf-8" if as_json else "utf-8-sig"))
    except OSError as error:
        raise HostlineError(f"Cannot write {out}: {error.strerror}. Choose another --out.") from error
