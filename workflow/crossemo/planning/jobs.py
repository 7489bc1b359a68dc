"""A job, and the name by which its result is known.

A job's name is a digest of its settings, its code, its libraries and the names of its inputs. Its
result is one folder of that name, which appears whole or not at all. So a folder that exists is
right, whatever its date, and one that does not exist is all that Snakemake has to make.
"""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar

from pydantic import BaseModel, ConfigDict, PrivateAttr, WrapSerializer, model_serializer

from crossemo.provenance import digest, provenance

if TYPE_CHECKING:
    from crossemo.planning.study import Study

T = TypeVar("T")
# On a cluster: the login node, a compute node, or the first while all of a rule's jobs are light.
Place = Literal["login", "node", "by_size"]


class Spec(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", defer_build=True)


class Input(Spec):
    """A file that another job makes. `content` names what it holds, and stands for it in a name."""

    path: Path
    content: str
    _job: "Job" = PrivateAttr()

    @property
    def job(self) -> "Job":
        return self._job

    @model_serializer(mode="wrap")
    def _named(self, plain: Any, info: Any) -> Any:
        if info.context is None:
            return plain(self)
        info.context.append(self._job)
        return self.content


def _unless_naming(value: Any, plain: Any, info: Any) -> Any:
    spelled = plain(value)
    return spelled if info.context is None else None


# A field that cannot change the result, such as where a cache lies.
Unnamed = Annotated[T, WrapSerializer(_unless_naming)]


class Needs(NamedTuple):
    """Beside Python and its libraries, on a fast core."""

    megabytes: float = 0
    seconds: float = 0
    # The megabytes that it leaves on disk.
    disk: float = 0.1


class Job(Spec):
    """Each script declares one: its fields are all that it is given."""

    # The readable part of its name.
    title: str
    # What must have ended well before it starts.
    after: Unnamed[list[Input]] = []

    place: ClassVar[Place] = "by_size"
    # Slow imports that a forking server can share between such jobs.
    preload: ClassVar[tuple[str, ...]] = ()
    _folder: Path = PrivateAttr()
    _upstream: list["Job"] = PrivateAttr()

    def run(self, out: Path) -> None:
        """Write the result into the empty folder `out`."""
        raise NotImplementedError

    def needs(self, study: "Study") -> Needs:
        return Needs()

    def uses(self) -> Sequence[str | Path]:
        """The modules and files behind its result that no import statement shows."""
        return ()

    def is_done(self) -> bool:
        return self._folder.is_dir()

    @classmethod
    def resources(cls, study: "Study") -> dict[str, int | str]:
        """What each job of the rule asks Snakemake for, beside memory and time."""
        return {}

    @classmethod
    def rule(cls) -> str:
        return cls.__module__.rpartition(".")[2]

    @classmethod
    def home(cls, results: Path) -> Path:
        """The folder that holds the results of all such jobs."""
        return results / "work" / cls.rule()

    @property
    def provenance(self) -> dict[str, Any]:
        return provenance(type(self).__module__, *self.uses())

    @property
    def folder(self) -> Path:
        return self._folder

    @property
    def upstream(self) -> list["Job"]:
        return self._upstream

    def settle(self, results: Path) -> None:
        """Give it its name, and so its folder."""
        self._upstream = []
        named = [self.model_dump(mode="json", context=self._upstream), self.provenance]
        name = f"{self.title[:100]}.{digest(json.dumps(named, sort_keys=True))}"
        self._folder = self.home(results) / name

    def file(self, name: str = "", content: str | None = None) -> Input:
        """`content` is for a file of which the planner knows that less decides it than the job."""
        made = Input(path=self._folder / name, content=content or f"{self._folder.name}/{name}")
        made._job = self
        return made
