"""From the files and objects that researchers have to a Dataset."""

from panelwise.readers.clinical.labels import with_labels
from panelwise.readers.description import describe, describe_text, summary_line
from panelwise.readers.formats.adat import demo_path
from panelwise.readers.reading import read

__all__ = ["demo_path", "describe", "describe_text", "read", "summary_line", "with_labels"]
