"""From an omics table to a small biomarker panel, with a performance figure that can be trusted."""

import lazy_loader

# The names are listed in __init__.pyi. Each is imported on first use, so that help need not load the numerical stack.
_load, _, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name == "__version__":
        from importlib.metadata import version

        return version(__name__)
    return _load(name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
