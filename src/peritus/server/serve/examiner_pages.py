"""What an examiner's link leads to."""

from collections.abc import Mapping
from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, Field, ValidationError
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.routing import Route

from peritus.reading.spelling import spell
from peritus.server.pages import page
from peritus.server.serve.keys import PLAIN_NUMBER, plain_number
from peritus.server.serve.kinds import kind_of
from peritus.server.serve.link import Link, OutOfTurnError
from peritus.server.serve.roster import TRY_OUT, Roster
from peritus.server.serve.settings import Background

LONGEST_TEXT = 2000
Visit = Annotated[str, Field(max_length=40)]


class Step(BaseModel):
    model_config = ConfigDict(strict=True)

    position: Annotated[int, Field(ge=0)]


class Showing(Step):
    visit: Visit


class Answer(Step):
    question: str
    value: str | None
    milliseconds: Annotated[int, Field(ge=0, lt=2**53)]
    visit: Visit | None = None


Sent = TypeVar("Sent", bound=Step)


class ExaminerPages:
    def __init__(self, roster: Roster) -> None:
        self.roster, self.settings = roster, roster.study.settings
        self.questions = {question.name: question for question in roster.study.questions}

    def routes(self) -> list[Route]:
        return [
            Route("/t/{token}/image/{position}/{side}", self.image),
            Route("/t/{token}/answer", self.answer, methods=["POST"]),
            Route("/t/{token}/show", self.show, methods=["POST"]),
            Route("/t/{token}/state", self.state, methods=["POST"]),
            Route("/t/{token}", self.current),
            Route("/t/{token}", self.submit, methods=["POST"]),
        ]

    def _link(self, request: Request) -> Link:
        if (link := self.roster.links.get(request.path_params["token"])) is None:
            raise HTTPException(404)
        return link

    def _awaited(self, link: Link) -> Link | None:
        """The earlier session that must be finished first. One that has begun is never held up."""
        if link.session == 1 or link.started:
            return None
        sessions = (each for each in self.roster.links.values() if each.examiner == link.examiner)
        unfinished = (each for each in sessions if each.session < link.session and each.stage != "finished")
        return min(unfinished, key=lambda each: each.session, default=None)

    async def current(self, request: Request) -> Response:
        """Opening a link changes nothing, so a mail scanner that follows it does no harm."""
        link = self._link(request)
        if earlier := self._awaited(link):
            values = {
                "session": link.session,
                "earlier": earlier.session,
                "declined": earlier.consent is False,
            }
            return page(request, "serve/templates/early.html", settings=self.settings, **values)
        return self._page(request, link, {}, {})

    def _page(
        self, request: Request, link: Link, given: Mapping[str, str], errors: Mapping[str, str]
    ) -> Response:
        return page(
            request,
            f"serve/templates/{link.stage}.html",
            status=422 if errors else 200,
            settings=link.study.settings,
            is_saved=not link.token.startswith(TRY_OUT),
            captions=kind_of(self.settings).captions,
            questions=self.questions.values(),
            signed=any(question.is_signed for question in self.questions.values()),
            plain_number=PLAIN_NUMBER,
            state=link.state(),
            practices=link.practices,
            trials=len(link.trials) - link.practices,
            given=given,
            errors=errors,
            longest=LONGEST_TEXT,
        )

    async def submit(self, request: Request) -> Response:
        """A form from before the trials. One for a stage that is past, or not yet due, is ignored."""
        link = self._link(request)
        form = {name: str(value).strip() for name, value in (await request.form(max_files=0)).items()}
        match None if self._awaited(link) else form.get("step"):
            case "agree" | "decline" as choice:
                await link.decide(choice == "agree")
            case "background" if link.stage == "background":
                answers, errors = _background(self.settings.background, form)
                if errors:
                    return self._page(request, link, form, errors)
                await link.tell_background(answers)
            case "start":
                await link.start()
        return RedirectResponse(link.token, 303)

    async def image(self, request: Request) -> Response:
        link, numbers = self._link(request), [request.path_params[name] for name in ("position", "side")]
        plain = all(text.isdecimal() and len(text) < 10 for text in numbers)
        if not plain or (digest := link.image(*map(int, numbers))) is None:
            raise HTTPException(404)
        return self.roster.images.response(digest)

    async def state(self, request: Request) -> Response:
        return JSONResponse(self._link(request).state())

    async def show(self, request: Request) -> Response:
        link, showing = self._link(request), await _sent(request, Showing)
        try:
            spent = await link.show(showing.position, showing.visit)
        except OutOfTurnError:
            return JSONResponse(link.state(), 409)
        kept = link.seconds_kept(showing.position, showing.visit)
        return JSONResponse(link.state() | {"seconds_spent": spent, "seconds_kept": kept})

    async def answer(self, request: Request) -> Response:
        link, answer = self._link(request), await _sent(request, Answer)
        question = self.questions.get(answer.question)
        value = question.accepted(answer.value) if question and answer.value else None
        if question is None or (value is None and answer.value is not None):
            raise HTTPException(422, "That is not an answer to this question.")
        try:
            await link.answer(answer.position, question, value, answer.milliseconds, answer.visit)
        except OutOfTurnError:
            return JSONResponse(link.state(), 409)
        outcome = {
            "feedback": link.feedback(answer.position),
            "late": link.trials[answer.position].late,
            "seconds_kept": link.seconds_kept(answer.position, answer.visit),
        }
        return JSONResponse(link.state() | outcome)


async def _sent(request: Request, model: type[Sent]) -> Sent:
    try:
        return model.model_validate_json(await request.body())
    except ValidationError:
        raise HTTPException(422, "That is not a request that the test's page makes.") from None


def _background(
    questions: tuple[Background, ...], form: Mapping[str, str]
) -> tuple[dict[str, str], dict[str, str]]:
    """The answers, and for each that will not do, why."""
    answers, errors = {}, {}
    for question in questions:
        name = question.name
        answers[name] = text = form.get(f"about-{name}", "").replace("\r\n", "\n").replace("\0", "")
        if not text:
            if question.required:
                errors[name] = "Please answer this question."
        elif question.choices:
            if text not in question.choices:
                errors[name] = "Please choose one of these."
        elif len(text) > LONGEST_TEXT:
            errors[name] = f"Please keep to {LONGEST_TEXT:,} characters."
        elif question.number:
            if (value := plain_number(text)) is None:
                errors[name] = "Please give a plain number, such as 1500 or 2.5."
            else:
                answers[name] = spell(value)
    return answers, errors
