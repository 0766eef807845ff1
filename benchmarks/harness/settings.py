"""The types behind a chapter's `recipes.py`: a method's recipe, and a profile's settings."""

import inspect
from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import asdict, dataclass, field, fields, is_dataclass, replace
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Self, TypeVar

from pydantic import AfterValidator, BeforeValidator, Field, TypeAdapter, ValidationError

from .grids import points
from .workspace import Options

if TYPE_CHECKING:
    from .results import Results

T = TypeVar("T")


def _distinct(values: list[T]) -> list[T]:
    if not values or any(values.count(value) > 1 for value in values):
        raise ValueError("Input should be one or more values, with none repeated")
    return values


Count = Annotated[int, Field(strict=True, gt=0)]
Whole = Annotated[int, Field(strict=True, ge=0)]
# A whole number stays whole, since a trial's key tells 1 from 1.0.
Positive = Annotated[int | float, Field(gt=0, allow_inf_nan=False)]
NonNegative = Annotated[int | float, Field(ge=0, allow_inf_nan=False)]
# One value may stand for a list, as in `papermill -p nodes 30`.
Several = Annotated[
    list[T],
    BeforeValidator(lambda value: value if isinstance(value, list | tuple) else [value]),
    AfterValidator(_distinct),
]


class Typed:
    """A dataclass that `parse` can check and build, and that has no field but its own."""

    __pydantic_config__: ClassVar[Any] = {"extra": "forbid"}

    def check(self) -> None:
        """Raise a `ValueError` for what the types cannot show. It is called as a run is planned."""


_adapter: Callable[[type], TypeAdapter[Any]] = cache(TypeAdapter)


def parse(kind: type[T], values: Options) -> T:
    """Return the dataclass with these values, or raise a `ValueError` that names the wrong one."""
    try:
        return _adapter(kind).validate_python(values)
    except ValidationError as error:
        first = error.errors()[0]
    # Its place also holds positions in lists, and the members of a union.
    names = (part for part in first["loc"] if isinstance(part, str))
    key = ".".join(name for name in names if name not in ("int", "float"))
    if first["type"] == "unexpected_keyword_argument":
        raise ValueError(f"`{key}` is an unknown key.")
    reason = first["msg"].removeprefix("Value error, ").removesuffix(".")
    given = "" if first["type"] == "missing" else f", not {first['input']!r}"
    raise ValueError(f"`{key}`: {reason}{given}." if key else f"{reason}.")


@dataclass(frozen=True, kw_only=True)
class Recipe(Typed):
    """The options of an adapter in `benchmarks/methods/`. A variant is `replace` of another.

    A field that is left at a default of None is not passed, so the adapter's own default holds.
    """

    ADAPTER: ClassVar[str] = ""
    _of_adapter: ClassVar[dict[str, type["Recipe"]]] = {}

    def __init_subclass__(cls) -> None:
        Recipe._of_adapter.setdefault(cls.ADAPTER, cls)

    def options(self) -> Options:
        values = ((own, getattr(self, own.name)) for own in fields(self))
        return {
            own.name: value.options() if isinstance(value, Recipe) else value
            for own, value in values
            if value is not None or own.default is not None
        }


@dataclass(frozen=True, kw_only=True)
class Method(Typed):
    """An adapter with its options: one of ours, or an entry under `added` in `params.yaml`.

    Attributes:
        only: The settings that it runs on, if not on all.
        grid: The values to try for some of its options.
    """

    # The adapter's function that gets the options, and those that the harness takes for itself.
    FUNCTION: ClassVar[str] = ""
    TAKEN: ClassVar[tuple[str, ...]] = ()

    adapter: str
    options: Options = field(default_factory=dict)
    only: list[str] | None = None
    grid: dict[str, list[Any]] = field(default_factory=dict)

    @classmethod
    def of(cls, recipe: Recipe, **others: Any) -> Self:
        return cls(adapter=recipe.ADAPTER, options=recipe.options(), **others)

    @property
    def module(self) -> str:
        return f"benchmarks.methods.{self.adapter}"

    def with_options(self, **changes: object) -> Self:
        return replace(self, options=self.options | changes)

    def runs_on(self, setting: str) -> bool:
        return self.only is None or setting in self.only

    def check_only(self, name: str, settings: Collection[str]) -> None:
        if self.only is not None and not set() < {*self.only} <= {*settings}:
            raise ValueError(f"`only` of {name} is {self.only}. Choose from {'; '.join(settings)}.")

    def check(self) -> None:
        if not self.adapter.isidentifier() or not find_spec(self.module):
            raise ValueError(f"There is no adapter benchmarks/methods/{self.adapter}.py.")
        try:
            if recipe := Recipe._of_adapter.get(self.adapter):
                for point in points(self.grid):
                    parse(recipe, self.options | point)
            else:
                check_keywords(
                    self.module, self.FUNCTION, {*self.options, *self.grid} - {*self.TAKEN}
                )
        except ValueError as error:
            raise ValueError(f"In the options of {self.adapter}: {error}") from None


def check_keywords(module: str, function: str, names: set[str]) -> None:
    """Refuse the options that a user's function does not take."""
    if not names:
        return
    try:
        taken = inspect.signature(getattr(import_module(module), function)).parameters
    except Exception:  # A broken file costs only its own trials, which say why.
        return
    if all(each.kind != each.VAR_KEYWORD for each in taken.values()):
        for name in sorted(names - taken.keys()):
            raise ValueError(f"`{name}` is an unknown key. `{function}` takes {', '.join(taken)}.")


@dataclass(frozen=True, kw_only=True)
class ChapterSettings(Typed):
    """One profile of a chapter.

    Attributes:
        SIZES: The fields that `params.yaml` and the notebook's parameters may set.
        TAKES: For each kind of added entry that the chapter takes, the field that it joins.
        NEEDS: The chapters whose results its page reads.
        reduced: Whether it is smaller than the paper's protocol.
        limit: The seconds after which a trial is killed.
        methods: The names of the methods to run, or None for all.
        changed: The sizes that are not the profile's own. Such a run is not judged.
    """

    SIZES: ClassVar[tuple[str, ...]] = ()
    TAKES: ClassVar[dict[str, str]] = {}
    NEEDS: ClassVar[tuple[str, ...]] = ()

    reduced: bool = False
    limit: Positive
    methods: Several[str] | None = None
    changed: Options = field(default_factory=dict)

    @classmethod
    def of(cls, results: "Results") -> Self:
        """Return the settings that a run was made with."""
        try:
            return parse(cls, results.settings)
        except ValueError as error:
            raise ValueError(
                f"These results have settings that {cls.__module__} no longer has. For a record, "
                "`python -m benchmarks repro --profile PROFILE --minutes 0` writes today's."
            ) from error

    def stored(self) -> Options:
        """Return the settings as JSON holds them."""
        return _adapter(type(self)).dump_python(self, mode="json")

    def chosen(self, named: Mapping[str, T]) -> dict[str, T]:
        """Return those of the chapter's methods that `methods` names."""
        for name in self.methods or ():
            if name not in named:
                raise ValueError(f"`methods` has no {name!r}. Choose from {', '.join(named)}.")
        return {name: own for name, own in named.items() if name in (self.methods or named)}

    def with_changes(self, sizes: Options, added: Mapping[str, Options]) -> Self:
        """Return these settings with a user's sizes and added entries, all of them checked."""
        for name in sizes:
            if name not in self.SIZES:
                raise ValueError(
                    f"`{name}` is an unknown key. Choose from {', '.join(self.SIZES)}."
                )
        values = asdict(self)
        for kind, entries in added.items():
            if taken := entries.keys() & values[self.TAKES[kind]].keys():
                raise ValueError(f"It already has {', '.join(taken)}. Choose a new name.")
            values[self.TAKES[kind]] |= entries
        asked = parse(type(self), values | sizes)
        changed = {n: getattr(asked, n) for n in sizes if getattr(asked, n) != getattr(self, n)}
        asked.changed.update(changed)
        for part in _parts(asked):
            part.check()
        return asked


def _parts(value: object) -> Iterator[Typed]:
    if isinstance(value, Typed) and is_dataclass(value):
        yield value
        value = vars(value)
    if isinstance(value, dict | list | tuple):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from _parts(inner)
