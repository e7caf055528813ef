"""Options as a shell command has them: for the command line's messages, and for the command that repeats a run."""

import shlex


def flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def as_flag(name: str, value: object) -> str:
    if value is None or value is True:
        return flag(name)
    if value is False:
        return flag(f"no_{name}")
    values = value if isinstance(value, list | tuple) else [value]
    # A separate word that starts with a dash would be read as another option.
    return " ".join(
        f"{flag(name)}{'=' if str(each).startswith('-') else ' '}{shlex.quote(str(each))}" for each in values
    )
