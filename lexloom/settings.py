"""The base of all settings. One declaration serves the flag, TOML, Python and the manifest."""

from collections.abc import Mapping
from typing import Any, Self

from pydantic import BaseModel, ConfigDict, ValidationError

from lexloom.errors import LexloomError


class Record(BaseModel):
    """An immutable, validated value that is stored as JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Settings(Record):
    """Each field is a flag of the same name, and its docstring is the flag's help."""

    model_config = ConfigDict(extra="forbid", use_attribute_docstrings=True, allow_inf_nan=False)

    @classmethod
    def pick(cls, values: Mapping[str, Any] | Settings) -> Self:
        """Build these settings from those of `values` that they declare."""
        try:
            return cls(
                **{key: item for key, item in dict(values).items() if key in cls.model_fields}
            )
        except ValidationError as error:
            first = error.errors()[0]
            reason = first["msg"].removeprefix("Value error, ")
            if not first["loc"]:
                raise LexloomError(reason) from None
            name = flag_name(str(first["loc"][0]))
            raise LexloomError(f"{name} {first['input']}: {reason}") from None

    def with_defaults(self, **defaults: Any) -> Self:
        """Fill in the settings that were left at None."""
        unset = {key: value for key, value in defaults.items() if getattr(self, key) is None}
        return self.model_copy(update=unset)

    def with_unset_from(self, other: Settings, *names: str) -> Self:
        """Take from `other` those of these settings that were not given."""
        unset = set(names) - self.model_fields_set
        return self.model_copy(update={name: getattr(other, name) for name in unset})

    def as_flags(self) -> list[str]:
        """The settings that differ from their defaults, as they would be typed."""
        flags = []
        for name, value in self.model_dump(exclude_defaults=True).items():
            for item in value if isinstance(value, tuple) else [value]:
                if isinstance(item, bool):
                    flags.append(flag_name(name if item else f"no_{name}"))
                else:
                    flags += [flag_name(name), str(item)]
        return flags


def flag_name(setting: str) -> str:
    return "--" + setting.rstrip("_").replace("_", "-")
