"""Trains an app's tagger from its course, on a CPU."""

import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from random import Random
from typing import Any

import torch
from safetensors.numpy import save
from torch.nn import functional
from torch.nn.utils.rnn import pad_sequence

from hostline.offline.trained.corpus import ANY_QUESTION, Course, Example, Examples, WrittenTurn, read_corpus
from hostline.offline.trained.merging import base_files, read_weights
from hostline.offline.trained.network import Network
from hostline.offline.trained.reading import NO_ROLE, Labels, Tokens, open_tokenizer, read_scores
from hostline.offline.trained.tagger import labels_in
from hostline.support.errors import HostlineError

HELD_OUT_ONE_IN = 25
SHORT_TURN_WORDS = 3
BATCH_TOKENS = 448
LEARNING_RATE, GROWING_RATE, RESUMING_RATE, WARM_UP = 2e-3, 1e-3, 5e-4, 0.05
TIMES_IF_MISREAD, SHARE_OF_THE_REST = 2, 0.4
SMOOTHING = 0.02
TEMPERATURES = [step / 20 for step in range(10, 41)]
UNLABELLED = -100
CALIBRATION = {"act_temperature", "role_temperature"}


@dataclass(frozen=True)
class Report:
    """On the turns that were held out."""

    turns: int
    acts_right: float
    all_right: float
    misses: list[str]


@dataclass(frozen=True)
class _Lesson:
    example: Example
    tokens: Tokens
    rows: Any
    """For each token: its id, type, act and role, whether it opens a part and a span, and its part's length."""


def train(
    course: Course, *, passes: int, seed: int, progress: Callable[[float, float], None], resume: bool = False
) -> Report:
    """Writes `course.output`. `progress` is given the share that is done, and the latest loss."""
    torch.manual_seed(seed)
    torch.set_flush_denormal(True)
    chance, turns = Random(seed), read_corpus(course.corpus)
    questions = sorted({question for turn in turns for question in turn.questions} - {ANY_QUESTION}) or [ANY_QUESTION]
    # By the written words, so that no filling of a held-out turn is ever taught.
    held_out = [turn for turn in turns if _is_held_out(turn)]
    taught = [turn for turn in turns if not _is_held_out(turn)]
    examples = Examples(course, taught, questions, chance)
    roles = {role for turn in turns for _, _, role in examples.as_written(turn).spans}
    labels = Labels(
        base=course.base,
        questions=questions,
        marks=course.kinds_of_mark,
        acts=sorted({act for turn in turns for act in turn.acts}),
        roles=[NO_ROLE, *sorted(roles)],
    )
    config, tokenizer_file, weights = base_files(course.base)
    network, tokenizer = Network(config, weights, labels), open_tokenizer(tokenizer_file)
    earlier = labels_in(course.output) if resume else labels
    has_grown = earlier.model_dump(exclude=CALIBRATION) != labels.model_dump(exclude=CALIBRATION)
    if (earlier.base, earlier.marks) != (labels.base, labels.marks):
        raise HostlineError("The base model, or the kinds of mark, have changed. Train afresh.")
    if resume:
        network.resume(read_weights(course.output), earlier)
    peak_rate = GROWING_RATE if has_grown else RESUMING_RATE if resume else LEARNING_RATE
    at_first = {name: tensor.detach().clone() for name, tensor in network.trained.items()}
    optimizer = torch.optim.AdamW(network.trained.values(), betas=(0.9, 0.98), weight_decay=0, fused=True)

    # Short turns are most of what callers say, and cost little to go over.
    taught += [turn for turn in taught if turn.word_count <= SHORT_TURN_WORDS]
    with torch.no_grad():
        known = {turn: _lesson(examples.as_written(turn), tokenizer, labels) for turn in taught if resume}
        misread = _misread(network, known, len(labels.acts))
    for number in range(passes):
        due = misread * TIMES_IF_MISREAD + [t for t in taught if not resume or chance.random() < SHARE_OF_THE_REST]
        batches = list(_batches([_lesson(examples.varied(turn), tokenizer, labels) for turn in due]))
        chance.shuffle(batches)
        for at, batch in enumerate(batches):
            done = (number + (at + 1) / len(batches)) / passes
            optimizer.param_groups[0]["lr"] = peak_rate * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            loss = _loss(*_scored(network, batch, learning=True), labels)
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.trained.values(), 1)
            optimizer.step()
            progress(done, loss.item())

    with torch.no_grad():
        # Halfway between the old model and the new, it keeps most of what each of them gets right.
        # That would halve what it knows of a new label.
        for name, tensor in network.trained.items() if resume and not has_grown else ():
            tensor.lerp_(at_first[name], 0.5)
        report = _examine(network, [_lesson(examples.as_written(t), tokenizer, labels) for t in held_out], labels)
    torch.set_flush_denormal(False)  # It changes the arithmetic of the whole thread.
    course.output.write_bytes(save(network.learnt(), {"labels": labels.model_dump_json()}))
    return report


def _is_held_out(turn: WrittenTurn) -> bool:
    """Never a very short turn: there is no other way to learn "yes"."""
    words = " ".join(words for _, words in turn.parts).lower()
    return len(words.split()) > 2 and zlib.crc32(words.encode()) % HELD_OUT_ONE_IN == 0


def _lesson(example: Example, tokenizer: Any, labels: Labels) -> _Lesson:
    tokens = Tokens(tokenizer, example.text, example.marks)
    types = labels.token_types(example.question, tokens.marks)
    rows = [[token, kind, UNLABELLED, UNLABELLED, 0, 0, 1] for token, kind in zip(tokens.ids, types, strict=True)]
    parts, spans = (
        [next((run for run in runs if run[0] < end and start < run[1]), None) for start, end in tokens.words]
        for runs in (example.parts, example.spans)
    )
    for at, (first, part, span) in enumerate(zip(tokens.firsts, parts, spans, strict=True)):
        if part:
            opens = [at == 0 or runs[at - 1] != runs[at] for runs in (parts, spans)]
            role = labels.roles.index(span[2] if span else NO_ROLE)
            rows[first][2:] = [labels.acts.index(part[2]), role, *opens, parts.count(part)]
    return _Lesson(example, tokens, torch.tensor(rows))


def _batches(lessons: Sequence[_Lesson]) -> Iterator[list[_Lesson]]:
    """Of like lengths, since padding costs as much as words do."""
    batch: list[_Lesson] = []
    for lesson in sorted(lessons, key=lambda lesson: (len(lesson.rows), zlib.crc32(lesson.example.text.encode()))):
        if batch and (len(batch) + 1) * len(lesson.rows) > BATCH_TOKENS:
            yield batch
            batch = []
        batch.append(lesson)
    yield from filter(None, [batch])


def _scored(network: Network, batch: Sequence[_Lesson], *, learning: bool) -> tuple[Any, Any]:
    """The scores and the rows of the batch's words, in order."""
    rows = pad_sequence([lesson.rows for lesson in batch], batch_first=True, padding_value=UNLABELLED)
    ids, types = rows[..., 0], rows[..., 1]
    scores = network.scores(ids.clamp(min=0), types.clamp(min=0), ids >= 0, learning=learning)
    is_word = rows[..., 2] != UNLABELLED
    return scores[is_word], rows[is_word]


def _misread(network: Network, lessons: Mapping[WrittenTurn, _Lesson], acts: int) -> list[WrittenTurn]:
    """Those with a word whose right act or role is not the likeliest. Resuming dwells on them."""
    wrong = set[int]()
    for batch in _batches([*lessons.values()]):
        scores, rows = _scored(network, batch, learning=False)
        errs = (scores[:, 2 : 2 + acts].argmax(1) != rows[:, 2]) | (scores[:, 2 + acts :].argmax(1) != rows[:, 3])
        counts = [int((lesson.rows[:, 2] != UNLABELLED).sum()) for lesson in batch]
        wrong |= {id(lesson) for lesson, own in zip(batch, errs.split(counts), strict=True) if own.any()}
    return [turn for turn, lesson in lessons.items() if id(lesson) in wrong]


def _loss(scores: Any, rows: Any, labels: Labels) -> Any:
    opens, acts, roles = scores.split([2, len(labels.acts), len(labels.roles)], dim=1)
    weights = rows[:, 6].float().rsqrt()  # A one-word "no" matters as much as the long sentence after it.
    act_losses = functional.cross_entropy(acts, rows[:, 2], reduction="none", label_smoothing=SMOOTHING)
    return (
        (act_losses * weights).sum() / weights.sum()
        + functional.cross_entropy(roles, rows[:, 3], label_smoothing=SMOOTHING / 4) * 2
        + functional.binary_cross_entropy_with_logits(opens, rows[:, 4:6].float()) * 3
    )


def _examine(network: Network, lessons: Sequence[_Lesson], labels: Labels) -> Report:
    """Also sets the temperatures that make the model's confidence match how often it is right."""
    if not lessons:
        return Report(0, 0, 0, [])
    scored = [_scored(network, [lesson], learning=False) for lesson in lessons]
    scores, rows = (torch.cat(column) for column in zip(*scored, strict=True))
    _, acts, roles = torch.split(scores, [2, len(labels.acts), len(labels.roles)], dim=1)
    labels.act_temperature = min(TEMPERATURES, key=lambda t: functional.cross_entropy(acts / t, rows[:, 2]).item())
    labels.role_temperature = min(TEMPERATURES, key=lambda t: functional.cross_entropy(roles / t, rows[:, 3]).item())
    acts_right, misses = 0, []
    for lesson, (own, _) in zip(lessons, scored, strict=True):
        example = lesson.example
        parts = read_scores(labels, example.text, lesson.tokens.words, own.numpy()).parts
        has_acts = [part.act for part in parts] == [act for _, _, act in example.parts]
        spans = [(span.role, span.text) for part in parts for span in part.spans]
        acts_right += has_acts
        if not has_acts or spans != [(role, example.text[start:end]) for start, end, role in example.spans]:
            read = " ".join(f"<{part.act}> {part.text}" for part in parts)
            misses.append(f"@ {example.question}: {read} {spans}, not {[act for _, _, act in example.parts]}")
    return Report(len(lessons), acts_right / len(lessons), 1 - len(misses) / len(lessons), misses)
