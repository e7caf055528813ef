"""One made-up study, as each instrument or program would export it. Each public function makes one export."""

from inspect import getmembers, isfunction

from readers.exports import luminex, metabolomics, nucleic_acids, proteomics, unknown


def _exports_in(*modules):
    functions = ((module, *member) for module in modules for member in getmembers(module, isfunction))
    return [make for module, name, make in functions if make.__module__ == module.__name__ and name[0] != "_"]


VENDORS = _exports_in(proteomics, metabolomics, luminex, nucleic_acids)
UNKNOWN = _exports_in(unknown)
