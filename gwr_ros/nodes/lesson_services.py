"""The services that list and change lessons and questions."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

from std_msgs.msg import Header

from gwr_ros import msg, srv
from gwr_ros.errors import InputError
from gwr_ros.labels import require_label
from gwr_ros.nodes.managed import ManagedNode
from gwr_ros.nodes.messages import example_message, jpeg_message, lesson_message
from gwr_ros.nodes.running_model import RunningModel
from gwr_ros.nodes.worker import Worker
from gwr_ros.recognition.recognizer import ActionRecognizer
from gwr_ros.sources.stamps import to_seconds
from gwr_ros.storage.model import Recognizer, load_recognizer
from gwr_ros.teaching.lesson import Lesson
from gwr_ros.teaching.schedule import Span

MAX_PREVIEWS = 20
PREVIEW_FRAMES = 50
PREVIEWED_EXAMPLES = 4
MAX_MERGED_MODELS = 20
Handler = Callable[[RunningModel, Any, Any], str]


def serve_lessons(node: ManagedNode, model: Callable[[], RunningModel], reader: Worker, has_questions: bool) -> None:
    """Changes take their turn with the saves on the node's worker. Lists are made by `reader`, to hold up neither."""

    def serve(kind: type, name: str, handler: Handler, worker: Worker) -> None:
        node.serve(kind, name, lambda request, response: worker.run(handler, model(), request, response))

    serve(srv.TeachSpan, "teach_span", _teach_span, node.worker)
    serve(srv.EditLessons, "edit_lessons", _edit_lessons, node.worker)
    serve(srv.ListLessons, "list_lessons", _list_lessons, reader)
    if has_questions:
        serve(srv.Answer, "answer", _answer, node.worker)
        serve(srv.ListQuestions, "list_questions", _list_questions, reader)


def _teach_span(model: RunningModel, request: Any, response: Any) -> str:
    span = Span(require_label(request.label, "a span"), to_seconds(request.start), to_seconds(request.end))
    report = model.pipeline.teach_span(span, request.track or None, request.posture)
    model.log_lessons()
    if report.lesson is None:
        raise InputError(report.message)
    response.lesson, response.seconds = report.lesson, float(report.seconds)
    return model.commit(report.message)


def _list_lessons(model: RunningModel, request: Any, response: Any) -> str:
    ids = set(request.ids)
    lessons = [one for one in model.recognizer.lessons(request.label or None) if not ids or one.id in ids]
    response.lessons = [lesson_message(lesson) for lesson in lessons]
    for lesson in response.lessons[-MAX_PREVIEWS:] if request.previews else ():
        lesson.preview = _preview(model.recognizer, lesson.id)
    return _count(len(lessons), "lesson")


def _edit_lessons(model: RunningModel, request: Any, response: Any) -> str:
    recognizer, names = model.recognizer, srv.EditLessons.Request
    before = recognizer.lessons()
    match request.operation:
        case names.UNTEACH:
            lessons = recognizer.unteach(*_chosen(recognizer, request))
            done = f"removed {_described(lessons)}"
        case names.RELABEL:
            lessons = _relabel(recognizer, request)
            done = f"moved {_count(len(lessons), 'lesson')} to {lessons[0].label!r}"
        case names.MERGE:
            if not 1 <= len(request.models) <= MAX_MERGED_MODELS or "" in request.models:
                raise InputError(f"merge takes 1 to {MAX_MERGED_MODELS} model folders")
            lessons = recognizer.merge(*(load_recognizer(folder, lessons_only=True) for folder in request.models))
            done = f"added {_described(lessons)}" if lessons else "this model has all those lessons already"
        case names.REBUILD:
            recognizer.rebuild()
            lessons, done = [], "the networks are being rebuilt; recognition goes on meanwhile"
        case other:
            raise InputError(f"the operation is unteach, relabel, merge or rebuild, not {other!r:.60}")
    response.lessons = [lesson.id for lesson in lessons]
    corrects = request.operation in (names.UNTEACH, names.RELABEL)
    return model.commit_correction(done, before) if corrects else model.commit(done)


def _chosen(recognizer: Recognizer, request: Any) -> list[str]:
    if sum(map(bool, (request.lessons, request.last, request.label))) != 1:
        raise InputError(f"say which lessons to {request.operation}: give one of `lessons`, `last` and `label`")
    if request.lessons:
        return list(dict.fromkeys(request.lessons))
    if request.last:
        ids = [lesson.id for lesson in recognizer.lessons() if lesson.teacher == "person"][-1:]
    else:
        ids = [lesson.id for lesson in recognizer.lessons(require_label(request.label, request.operation))]
    if not ids:
        raise InputError("no lesson has been given" if request.last else f"{request.label!r} is not a known label")
    return ids


def _relabel(recognizer: Recognizer, request: Any) -> list[Lesson]:
    ids = _chosen(recognizer, request)
    if request.label:
        return recognizer.relabel(request.new_label, label=request.label)
    for unknown in set(ids) - {lesson.id for lesson in recognizer.lessons()} if len(ids) > 1 else ():
        raise InputError(f"there is no lesson {unknown!r:.60}")
    return [moved for lesson in ids for moved in recognizer.relabel(request.new_label, lesson=lesson)]


def _list_questions(model: RunningModel, request: Any, response: Any) -> str:
    assert isinstance(model.recognizer, ActionRecognizer)
    for question in model.recognizer.questions():
        examples = [example_message(example) for example in question.examples]
        if request.previews and len(response.questions) < MAX_PREVIEWS:
            for example in examples[:PREVIEWED_EXAMPLES]:
                example.preview = _preview(model.recognizer, example.id)
        response.questions.append(msg.Question(id=question.id, count=question.count, examples=examples))
    return _count(len(response.questions), "question")


def _answer(model: RunningModel, request: Any, response: Any) -> str:
    assert isinstance(model.recognizer, ActionRecognizer)
    lessons = model.recognizer.answer(request.id, request.label or None, request.ignore, tuple(request.without))
    return model.commit("filed it as nothing to report" if request.ignore else f"learnt {_described(lessons)}")


def _preview(recognizer: Recognizer, lesson: str) -> list[Any]:
    if isinstance(recognizer, ActionRecognizer):
        with suppress(InputError):  # it has been removed since it was listed
            return [jpeg_message(jpeg, Header()) for jpeg in recognizer.preview(lesson)[:PREVIEW_FRAMES]]
    return []


def _described(lessons: list[Lesson]) -> str:
    labels = list(dict.fromkeys(lesson.label for lesson in lessons))
    named = ", ".join(map(repr, labels)) if len(labels) <= 5 else f"{len(labels)} labels"
    return f"{_count(len(lessons), 'lesson')} of {named}"


def _count(number: int, thing: str) -> str:
    return f"{number} {thing}{'s' * (number != 1)}"
