"""The owner's routes: setting a venue up, and changing its files."""

from typing import Annotated, Any

from fastapi import APIRouter, Depends, Path, Request
from pydantic import AfterValidator, BaseModel, ConfigDict, Field

from hostline.server.access import Manager, named_venue
from hostline.server.auth import StaffVenue, VenueOwner
from hostline.server.errors import upload
from hostline.server.sign_in import SignedIn, owner_signed_in
from hostline.sessions.config import Label, storable
from hostline.support.errors import Conflict
from restaurant.books import Books
from restaurant.insights.report import close_topic
from restaurant.staff.settings import MenuDraft, OwnersFiles
from restaurant.summary import warnings_for
from restaurant.venue import menu_drafts, profile_edits
from restaurant.venue.edits import Edits, version_of
from restaurant.venue.menu_drafts import Grid, Sheet


class Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", str_strip_whitespace=True)


class NewVenue(Strict):
    changes: dict[str, Any]


class ProfileChanges(NewVenue):
    title: Label = "the settings"
    version: str


class Profile(BaseModel):
    version: str
    values: dict[str, Any]
    is_sample: bool
    last_edit: str | None
    """What `undo` would take back."""
    documents: list[str]
    warnings: list[str]


class MenuRows(Strict):
    grid: Grid
    version: str = ""


class NewAnswer(Strict):
    question: Label
    answer: Annotated[str, Field(min_length=1, max_length=1000), AfterValidator(storable)]
    topic: Label | None = None
    """The group of unanswered questions that it settles."""


def owner_routes(books: Books) -> APIRouter:
    router = APIRouter(prefix="/owner", tags=["owner"])

    def their_files(_: VenueOwner, venue: StaffVenue, manager: Manager) -> OwnersFiles:
        return OwnersFiles(books.house(venue), manager.runtime.settings.data_dir)

    Files = Annotated[OwnersFiles, Depends(their_files)]
    Upload = Annotated[bytes, Depends(upload)]

    @router.post("/venue", status_code=201)
    def create_venue(files: Files, body: NewVenue, manager: Manager, request: Request) -> SignedIn:
        """Takes the sample's place, in the data folder. The token in the answer is for the new venue."""
        if not (files.is_sample and manager.runtime.settings.venue is None):
            raise Conflict("There is a venue already. Change its settings instead.")
        text, folder = profile_edits.edited(profile_edits.STARTER, body.changes), books.own_folder
        venue = profile_edits.checked(text, folder)
        edits = Edits(folder, manager.runtime.settings.data_dir / "edits")
        edits.write("", {profile_edits.FILE: text.encode()}, version=version_of({}), can_undo=False)
        return owner_signed_in(request.app.state.gate, manager, named_venue(manager, venue.id))

    @router.get("/settings")
    def read_settings(files: Files, venue: StaffVenue) -> Profile:
        version, values = files.profile()
        house = books.house(venue)
        warnings = [each.removeprefix(f"{house.folder}/") for each in warnings_for(house)]
        more = {"documents": files.documents(), "warnings": warnings}
        return Profile(version=version, values=values, is_sample=files.is_sample, last_edit=files.last_edit, **more)

    @router.patch("/settings", status_code=204)
    def change_settings(files: Files, body: ProfileChanges, override: bool = False) -> None:
        """A change that would strand bookings is a 409 that lists them, unless `override` is set."""
        files.change_profile(body.title, body.changes, body.version, knowingly=override)

    @router.post("/undo", status_code=204)
    def undo_last_edit(files: Files, override: bool = False) -> None:
        files.undo(knowingly=override)

    @router.get("/sheets/{sheet}")
    def read_sheet(files: Files, sheet: Sheet) -> MenuDraft:
        return files.menu_draft(sheet)

    @router.post("/uploads/sheets/{sheet}")
    def read_upload(files: Files, sheet: Sheet, content: Upload) -> MenuDraft:
        """The body is a spreadsheet's file, or a menu's text. Nothing is saved."""
        return files.menu_draft(sheet, menu_drafts.grid_of(content, sheet))

    @router.post("/uploads/rows/{sheet}")
    def preview_rows(files: Files, sheet: Sheet, body: MenuRows) -> MenuDraft:
        return files.menu_draft(sheet, body.grid)

    @router.put("/uploads/rows/{sheet}", status_code=204)
    def save_rows(files: Files, sheet: Sheet, body: MenuRows) -> None:
        files.save_menu(sheet, body.grid, body.version)

    @router.put("/uploads/documents/{name}", status_code=204)
    def add_document(files: Files, name: Annotated[Label, Path()], content: Upload, override: bool = False) -> None:
        """The body is the file. With `override` it may replace one."""
        files.add_document(name, content, replace=override)

    @router.delete("/documents/{name:path}", status_code=204)
    def remove_document(files: Files, name: str) -> None:
        files.remove_document(name)

    @router.post("/answers", status_code=204)
    def add_answer(files: Files, venue: StaffVenue, body: NewAnswer, manager: Manager) -> None:
        """It is indexed before this returns, so the next caller hears it."""
        files.add_answer(body.question, body.answer)
        if body.topic:
            close_topic(manager.runtime.database, venue, body.topic)

    @router.delete("/topics/{topic}", status_code=204)
    def dismiss_topic(_: Files, venue: StaffVenue, topic: Annotated[Label, Path()], manager: Manager) -> None:
        close_topic(manager.runtime.database, venue, topic)

    return router
