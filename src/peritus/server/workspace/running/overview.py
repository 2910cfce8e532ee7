"""What the pages say of a test, whatever is wrong with its folder."""

from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from pathlib import Path

from peritus.problems import InputError
from peritus.reading.spelling import fold, natural
from peritus.server.serve.organiser.progress import DECLINED, FINISHED, LinkProgress, Progress
from peritus.server.serve.roster import NUMBERED
from peritus.server.serve.settings import Settings, read_settings
from peritus.server.workspace.folder import STUDY_FILE, Workspace, page_of
from peritus.server.workspace.history.folder import history_of
from peritus.server.workspace.making.checks import plainly, unfinished
from peritus.server.workspace.making.draft import Draft
from peritus.server.workspace.running.opening import OpenTests, progress_of
from peritus.server.workspace.running.state import Status, status_of

STAGES = {
    "draft": "Draft",
    "opening": "Opening",
    "open": "Open",
    "stuck": "Cannot be reached",
    "closed": "Closed",
}


@dataclass(frozen=True)
class Overview:
    folder: Path
    status: Status
    stage: str
    """The state, or for a test that should be open and is not, `opening` or `stuck`."""
    settings: Settings | None
    progress: Progress
    problem: str
    share: float | None
    """Of its preparation."""

    @classmethod
    def of(cls, folder: Path, tests: OpenTests) -> "Overview":
        # In this order, so that a preparation which ends meanwhile is not taken for one that failed.
        preparing, is_opening = tests.preparing.get(folder), tests.is_preparing(folder)
        status, roster = status_of(folder), tests.rosters.get(folder)
        problem = why_not(folder, preparing.error) if preparing and preparing.error else ""
        settings, progress = None, Progress()
        try:
            settings = roster.study.settings if roster else read_settings(folder / STUDY_FILE)
            progress = progress if is_opening else progress_of(folder)
        except (InputError, OSError) as error:
            problem = plainly(error, folder)
        stage: str = "opening" if is_opening else status.state
        if stage == "open" and not (roster and tests.port.at):
            stage = "stuck"
            if not tests.port.at:
                problem = f"Port {tests.port.number} is taken by another program. {problem}"
        return cls(folder, status, stage, settings, progress, problem, preparing.share if preparing else None)

    @property
    def path(self) -> str:
        return page_of(self.folder)

    @property
    def title(self) -> str:
        titled = self.settings and "title" in self.settings.model_fields_set
        return self.settings.title if self.settings and titled else self.folder.name

    @property
    def stage_name(self) -> str:
        return "Not open" if self.stage == "draft" and self.progress.links else STAGES[self.stage]

    @property
    def unfinished(self) -> list[LinkProgress]:
        return [link for link in self.progress.links if link.status not in (FINISHED, DECLINED)]

    @property
    def last_answered(self) -> date:
        times = [link.answered_at for link in self.progress.links if link.answered_at]
        return date.fromtimestamp(max(times)) if times else date.today()

    @property
    def has_moved_on(self) -> bool:
        """Whether `peritus serve` has run it since it was closed."""
        return self.stage == "closed" and self.status.version != self.progress.version


def why_not(folder: Path, error: InputError) -> str:
    """For a draft that is only unfinished, what is left to do, as its editor says it."""
    with suppress(InputError, OSError):
        draft = Draft(folder)
        if left := " ".join(unfinished(draft.rows, draft.kind)):
            return left
    return plainly(error, folder)


def known_names(workspace: Workspace) -> list[str]:
    """Everyone in the laboratory's tests and old spreadsheets, as its history spells them."""
    names: list[str] = []
    for folder in workspace.tests.all():
        with suppress(InputError, OSError):
            names += [] if status_of(folder).is_round else progress_of(folder).examiners
    with suppress(InputError), history_of(workspace) as history:
        names += [name for of_round in history.settled().names.values() for name in of_round.values()]
    spelt = {fold(name): name for name in names if not NUMBERED.fullmatch(name.partition(" of ")[0])}
    return sorted(spelt.values(), key=natural)
